import copy

import torch

from spanwerk.models.fast_lstm import prepare_for_tagging


def test_a_prepared_network_gives_torchs_outputs_for_any_shape():
    torch.manual_seed(0)
    plain = torch.nn.Sequential(torch.nn.Linear(7, 176), torch.nn.LSTM(176, 160))
    prepared = copy.deepcopy(plain)
    prepare_for_tagging(prepared)
    with torch.inference_mode():
        for shape in [(1, 1), (20, 1), (80, 1), (1, 300), (19, 2), (33, 64)]:
            grid = torch.randn(*shape, 7)
            torch.testing.assert_close(prepared(grid)[0], plain(grid)[0])
