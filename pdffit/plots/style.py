"""The look that all figures share."""

from collections.abc import Callable
from io import BytesIO
from typing import Any, ParamSpec

import matplotlib.figure
from matplotlib import rc_context
from matplotlib.axis import Axis
from matplotlib.ticker import FuncFormatter, NullFormatter

# Okabe and Ito's colours, which colour-blind readers can tell apart.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000", "#999999")
GREY = "0.55"
_STYLE: Any = {
    "font.size": 11,
    "axes.titlesize": 11,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
    "lines.linewidth": 1.6,
}
_P = ParamSpec("_P")


class Figure(matplotlib.figure.Figure):
    """A figure that a notebook shows, though pyplot does not know of it."""

    def _repr_png_(self) -> bytes:
        return render(self, "png")


def styled(draw: Callable[_P, Figure]) -> Callable[_P, Figure]:
    return rc_context(_STYLE)(draw)


def render(figure: matplotlib.figure.Figure, kind: str) -> bytes:
    buffer = BytesIO()
    with rc_context({"pdf.fonttype": 42, "svg.hashsalt": "pdffit"}):
        figure.savefig(buffer, format=kind, dpi=110)
    return buffer.getvalue()


def colour(number: int) -> str:
    return COLOURS[number % len(COLOURS)]


def as_text(label: str) -> str:
    """A user's words, which Matplotlib must neither read as mathematics nor hide."""
    return ("\u200b" if label.startswith("_") else "") + label.replace("$", r"\$")


def decades(axis: Axis) -> None:
    """Label a logarithmic axis in plain text, which draws much faster than mathematics."""
    powers = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")

    def label(value: float, _: object) -> str:
        digits, _, power = f"{value:e}".partition("e")
        if -4 < int(power) < 4:
            return f"{value:g}"
        return f"{float(digits):g}×10".removeprefix("1×") + str(int(power)).translate(powers)

    axis.set_major_formatter(FuncFormatter(label))
    axis.set_minor_formatter(NullFormatter())
