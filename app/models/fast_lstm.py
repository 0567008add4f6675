"""An LSTM for tagging. torch lays the weights out for oneDNN at every call: half the time of one tweet."""

import torch
from torch import nn

_LSTM_MODE = 2  # oneDNN's number for this kind of cell
_USUAL_WORDS = 20


class PreparedLstm(nn.Module):
    """The outputs of a one-layer `nn.LSTM`, from weights that are laid out once. It cannot be trained."""

    def __init__(self, lstm: nn.LSTM) -> None:
        super().__init__()
        self.size = lstm.hidden_size
        inputs, recurrent, *biases = (weight.detach() for weight in lstm.parameters())
        shape = [_USUAL_WORDS, 1, lstm.input_size]
        laid_out = torch.ops.mkldnn._reorder_mkldnn_rnn_layer_weight(
            inputs, recurrent, self.size, False, True, False, shape
        )
        self.weights = (*laid_out, *biases)

    def forward(self, grid: torch.Tensor) -> tuple[torch.Tensor, ...]:
        zeros = grid.new_zeros(1, grid.shape[1], self.size)
        settings: tuple[object, ...] = (False, [], _LSTM_MODE, self.size, 1, True, False, False, False)
        results: tuple[torch.Tensor, ...] = torch.ops.aten.mkldnn_rnn_layer.default(
            grid, *self.weights, zeros, zeros, *settings
        )
        return results


def prepare_for_tagging(network: nn.Module) -> None:
    for name, module in list(network.named_modules()):
        if isinstance(module, nn.LSTM) and torch.backends.mkldnn.is_available():
            network.set_submodule(name, PreparedLstm(module))
        elif isinstance(module, nn.Linear):
            module.weight.data = module.weight.T.contiguous().T  # by columns, which suits few rows
