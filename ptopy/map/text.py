"""A map for the terminal. The conclusions come last, where the eye is when it has printed."""

from rich import box
from rich.console import Console
from rich.table import Table as Grid
from rich.text import Text

from ptopy.map.report import Report
from ptopy.map.tables import Cell, Table

_BAR_WIDTH = 12
_WIDTH_OF_A_FILE = 120
_WIDTH_OF_CODE = 38
_TONES = {"": "", "faint": "dim", "strong": "bold", "alert": "bold red", "code": "dim"}
_PIPE_COLOURS = {"MTE2": "blue", "MTE1": "cyan", "M": "magenta", "FIX": "yellow", "V": "green", "MTE3": "red"}


def text_of(report: Report) -> str:
    """It has colours if standard output is a terminal."""
    console = Console(highlight=False)
    if not console.is_terminal:
        console.width = _WIDTH_OF_A_FILE
    with console.capture() as captured:
        console.print(_plain(report.title, "bold"), _plain(f"({report.subtitle})"), end="\n\n")
        for table in report.tables:
            console.print(_plain(table.title, "bold underline"))
            console.print(_grid(table))
            console.print(_plain(table.note, "dim"), end="\n\n" if table.note else "\n")
        for name, finding in report.findings.items():
            console.print(_plain(f"{name}:", "bold"), _plain(finding), soft_wrap=True)
    return "".join(f"{line.rstrip()}\n" for line in captured.get().splitlines())


def _plain(text: str, style: str = "") -> Text:
    """Names come from the input, so they are neither markup nor escape codes."""
    return Text("".join(char if char.isprintable() else "?" for char in text), style)


def _grid(table: Table) -> Grid:
    grid = Grid(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for name, is_right in table.headings:
        grid.add_column(name, justify="right" if is_right else "left", overflow="fold")
    for row in table.rows:
        grid.add_row(*map(_cell, row))
    return grid


def _cell(cell: Cell) -> Text:
    text = "  " * cell.depth + cell.text
    if cell.tone == "code" and (len(text) > _WIDTH_OF_CODE or "\n" in text):  # a terminal has little room
        text = text.partition("\n")[0][: _WIDTH_OF_CODE - 1] + "…"
    if cell.share is not None:
        text = f"{text:>4} {'█' * round(cell.share * _BAR_WIDTH)}"
    return _plain(text, _TONES[cell.tone] or _PIPE_COLOURS.get(cell.pipe, ""))
