"""An HTML report in one file, which loads nothing and runs no script, and its figures as PDF."""

import base64
from collections.abc import Iterable, Sequence
from html import escape
from pathlib import Path

from matplotlib.figure import Figure

from flight_rl.analysis.style import render
from flight_rl.outputs import write_atomically

_STYLE = """
body { font: 15px/1.5 system-ui, sans-serif; max-width: 62rem; margin: 2rem auto; padding: 0 1rem }
h2 { margin-top: 2.5rem; border-bottom: 1px solid #ccc }
.table { overflow-x: auto }
table { border-collapse: collapse; margin: 1rem 0; font-variant-numeric: tabular-nums }
th, td { padding: .2rem .7rem; text-align: left; border-bottom: 1px solid #e3e3e3; vertical-align: top }
th { border-bottom: 1px solid #666 }
figure { margin: 1.5rem 0 }
img { max-width: 100% }
caption, figcaption { color: #555; font-size: 14px; text-align: left }
pre { background: #f4f4f4; padding: .7rem; overflow-x: auto }
"""


class Report:
    """A page built from top to bottom. Every string given to it stays text."""

    def __init__(self, title: str) -> None:
        self._title = escape(title)
        self._body: list[str] = []
        self._pdfs: dict[str, bytes] = {}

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

    def figure(self, figure: Figure | bytes, caption: str, name: str = "") -> None:
        """Add a figure, or a PNG that was drawn elsewhere. A figure with a `name` is also kept as PDF."""
        if name and isinstance(figure, Figure):
            self._pdfs[name] = render(figure, "pdf")
        image = base64.b64encode(figure if isinstance(figure, bytes) else render(figure)).decode()
        self._body.append(
            f'<figure><img src="data:image/png;base64,{image}" alt="{escape(caption)}">'
            f"<figcaption>{escape(caption)}</figcaption></figure>"
        )

    def write(self, path: Path) -> None:
        """Write the page, and each named figure as `figures/NAME.pdf` beside it."""
        head = f'<meta charset="utf-8"><title>{self._title}</title><style>{_STYLE}</style>'
        body = "\n".join([f"<h1>{self._title}</h1>", *self._body])
        page = f'<!DOCTYPE html>\n<html lang="en"><head>{head}</head>\n<body>\n{body}\n</body></html>\n'
        write_atomically(path, page.encode())
        for name, pdf in self._pdfs.items():
            (path.parent / "figures").mkdir(exist_ok=True)
            write_atomically(path.parent / "figures" / f"{name}.pdf", pdf)


def format_cell(cell: object) -> str:
    """A float to three significant digits, a dash for nothing, anything else as it prints."""
    if cell is None:
        return "\N{EN DASH}"
    if isinstance(cell, float):
        return f"{cell:,.0f}" if abs(cell) >= 99.95 else f"{cell:#.3g}"
    return str(cell)


def _row(tag: str, cells: Sequence[object]) -> str:
    return "<tr>" + "".join(f"<{tag}>{escape(format_cell(cell))}</{tag}>" for cell in cells) + "</tr>\n"
