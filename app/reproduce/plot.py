"""The regularisation curves as SVG."""

import io
from collections.abc import Mapping
from importlib.util import find_spec

from ..errors import UnavailableError

Curves = Mapping[str, Mapping[str, Mapping[float, float]]]  # macro F1 by penalty, part and value


def require_matplotlib() -> None:
    if find_spec("matplotlib") is None:
        raise UnavailableError(
            "missing_extra",
            'The plot needs matplotlib. In the Spanwerk checkout, run: pip install ".[syntax]"',
        )


def draw_curves(curves: Curves) -> bytes:
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    figure = Figure(figsize=(8, 3), layout="constrained")
    panels = figure.subplots(1, len(curves), sharey=True, squeeze=False)[0]
    for panel, (penalty, parts) in zip(panels, curves.items(), strict=True):
        for (part, points), marker in zip(parts.items(), "os", strict=True):
            panel.plot(list(points), list(points.values()), marker=marker, label=part)
        panel.set(xscale="log", xlabel=f"{penalty.upper()} penalty")
        panel.grid(alpha=0.3)
    panels[0].set_ylabel("Macro F1")
    panels[0].legend()
    svg = io.BytesIO()
    # Without a date or random ids, the same curves give the same file.
    with rc_context({"svg.hashsalt": "spanwerk", "svg.fonttype": "none"}):
        figure.savefig(svg, format="svg", metadata={"Date": None})
    return svg.getvalue()
