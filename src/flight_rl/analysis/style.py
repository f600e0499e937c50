"""The look that all figures share. Only drawing loads matplotlib."""

import io
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from matplotlib.axis import Axis
    from matplotlib.figure import Figure

# Okabe and Ito's palette, which colour-blind readers can tell apart.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#7F7F7F", "#000000")

# For names in scripts that matplotlib's own font lacks.
_FALLBACK_FONTS = (
    "Noto Sans CJK SC",
    "Noto Sans CJK JP",
    "WenQuanYi Zen Hei",
    "Droid Sans Fallback",
    "PingFang SC",
    "Microsoft YaHei",
)

_UNDATED = {"pdf": {"CreationDate": None}, "svg": {"Date": None}}  # so that a figure's bytes repeat
_STYLE: dict[Any, Any] = {
    "axes.formatter.useoffset": False,
    "axes.grid": True,
    "axes.axisbelow": True,
    "axes.linewidth": 0.6,
    "axes.prop_cycle": f"cycler(color={list(COLOURS)})",
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlesize": 9,
    "figure.autolayout": False,
    "figure.constrained_layout.use": False,
    "figure.titlesize": 10,
    "font.size": 8,
    "grid.color": "#e6e6e6",
    "grid.linewidth": 0.5,
    "legend.frameon": False,
    "lines.linewidth": 1.0,
    "pdf.fonttype": 42,
    "savefig.bbox": None,
    "text.parse_math": False,  # A dollar sign in a user's name is not mathematics.
    "text.usetex": False,
    "xtick.major.width": 0.6,
    "ytick.major.width": 0.6,
}


@contextmanager
def styled() -> Iterator[None]:
    """Build figures in the shared style, without touching the caller's. Also a decorator: `@styled()`."""
    import matplotlib

    with matplotlib.rc_context(_STYLE | {"font.family": _fonts()}), warnings.catch_warnings():
        # A character that no installed font has is drawn as a box, with a warning for each.
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        yield


@cache
def _fonts() -> list[str]:
    """Only those that are installed, since matplotlib complains of any other at each text."""
    from matplotlib.font_manager import fontManager

    installed = set(fontManager.get_font_names())
    return ["DejaVu Sans", *[font for font in _FALLBACK_FONTS if font in installed][:1]]


@styled()
def render(figure: "Figure", file_format: str = "png", dpi: int = 150) -> bytes:
    """Draw a figure into the bytes of a file."""
    buffer = io.BytesIO()
    if engine := figure.get_layout_engine():  # once, where `savefig` would draw twice for each file
        engine.execute(figure)
        figure.set_layout_engine(None)
    figure.savefig(buffer, format=file_format, dpi=dpi, metadata=_UNDATED.get(file_format))
    return buffer.getvalue()


def shortened(label: str, longest: int) -> str:
    """A long name loses its middle: its start and its end tell folders or arguments apart."""
    start = longest // 4
    return label if len(label) <= longest else f"{label[:start]}...{label[start + 3 - longest :]}"


def plain_log_ticks(axis: "Axis") -> None:
    """Label a logarithmic axis 0.1, 1, 10: its default labels need the mathematical text that is off."""
    from matplotlib.ticker import LogLocator, NullFormatter

    low, high = axis.get_view_interval()
    axis.set_major_locator(LogLocator(subs=(1, 2, 5) if high < 1000 * low else (1,)))
    axis.set_major_formatter("{x:g}")
    axis.set_minor_formatter(NullFormatter())
