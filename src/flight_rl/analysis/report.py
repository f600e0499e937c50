"""An HTML report in one file, which loads nothing and runs no script, and its figures as PDF."""

import base64
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from html import escape
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from flight_rl.analysis.style import render
from flight_rl.outputs import write_atomically

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Drawing = Callable[[], tuple[bytes, bytes]]
"""Gives a figure as PNG and as PDF."""

_STYLE = """
body { font: 15px/1.5 system-ui, sans-serif; max-width: 72rem; margin: 2rem auto; padding: 0 1rem }
h2 { margin-top: 2.5rem; border-bottom: 1px solid #ccc }
.table { overflow-x: auto }
table { border-collapse: collapse; margin: 1rem 0; font-variant-numeric: tabular-nums }
th, td { padding: .2rem .7rem; text-align: left; border-bottom: 1px solid #e3e3e3; vertical-align: top }
th { border-bottom: 1px solid #666 }
.number { white-space: nowrap }
figure { margin: 1.5rem 0 }
img { max-width: 100% }
caption, figcaption { color: #555; font-size: 14px; text-align: left }
pre { background: #f4f4f4; padding: .7rem; white-space: pre-wrap }
"""


def _one_by_one(drawings: list[Drawing]) -> list[tuple[bytes, bytes]]:
    return [drawing() for drawing in drawings]


class _Planned(NamedTuple):
    place: int  # in the page's body
    name: str
    caption: str
    drawing: Drawing


class Report:
    """A page built from top to bottom. Every string given to it stays text."""

    def __init__(self, title: str) -> None:
        self._title = escape(title)
        self._body: list[str] = []
        self._planned: list[_Planned] = []

    def heading(self, text: str) -> None:
        """Begin a section."""
        self._body.append(f"<h2>{escape(text)}</h2>")

    def paragraph(self, text: str) -> None:
        """Add prose."""
        self._body.append(f"<p>{escape(text)}</p>")

    def code(self, text: str) -> None:
        """Add a command or the text of a file."""
        self._body.append(f"<pre>{escape(text)}</pre>")

    def table(self, header: Sequence[str], rows: Iterable[Sequence[object]], caption: str = "") -> None:
        """Add a table whose cells are shown by `format_cell`."""
        lines = [_row("th", header), *(_row("td", row) for row in rows)]
        self._body.append(
            f'<div class="table"><table><caption>{escape(caption)}</caption>{"".join(lines)}</table></div>'
        )

    def figure(self, figure: "Figure | bytes", caption: str) -> None:
        """Add a figure, or a PNG that was drawn elsewhere."""
        self._body.append(_image(figure if isinstance(figure, bytes) else render(figure), caption))

    def planned_figure(self, name: str, draw: Callable[[], "Figure"], caption: str) -> None:
        """Add a figure that is drawn when the page is written, and is also kept as `figures/NAME.pdf`."""
        self._planned.append(_Planned(len(self._body), name, caption, partial(_render_twice, draw)))
        self._body.append("")

    def write(
        self,
        path: Path,
        compute: Callable[[list[Drawing]], Iterable[tuple[bytes, bytes]]] = _one_by_one,
    ) -> None:
        """Write the page and its PDF figures. `compute` may draw them in other processes."""
        drawn = compute([planned.drawing for planned in self._planned])
        for planned, (png, pdf) in zip(self._planned, drawn, strict=True):
            self._body[planned.place] = _image(png, planned.caption)
            (path.parent / "figures").mkdir(exist_ok=True)
            write_atomically(path.parent / "figures" / f"{planned.name}.pdf", pdf)
        head = f'<meta charset="utf-8"><title>{self._title}</title><style>{_STYLE}</style>'
        body = "\n".join([f"<h1>{self._title}</h1>", *self._body])
        page = f'<!DOCTYPE html>\n<html lang="en"><head>{head}</head>\n<body>\n{body}\n</body></html>\n'
        write_atomically(path, page.encode(errors="backslashreplace"))


def _render_twice(draw: Callable[[], "Figure"]) -> tuple[bytes, bytes]:
    figure = draw()
    return render(figure), render(figure, "pdf")


def _image(png: bytes, caption: str) -> str:
    return (
        f'<figure><img src="data:image/png;base64,{base64.b64encode(png).decode()}" alt="{escape(caption)}">'
        f"<figcaption>{escape(caption)}</figcaption></figure>"
    )


def format_cell(cell: object) -> str:
    """A float to three significant digits, a dash for nothing, anything else as it prints."""
    if cell is None:
        return "\N{EN DASH}"
    if isinstance(cell, float):
        return f"{cell:,.0f}" if abs(cell) >= 99.95 else f"{cell:#.3g}"
    return str(cell)


def _row(tag: str, cells: Sequence[object]) -> str:
    starts = (tag if isinstance(cell, str) else f'{tag} class="number"' for cell in cells)
    texts = (escape(format_cell(cell)) for cell in cells)
    return (
        f"<tr>{''.join(f'<{start}>{text}</{tag}>' for start, text in zip(starts, texts, strict=True))}</tr>\n"
    )
