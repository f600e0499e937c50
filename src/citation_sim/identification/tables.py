"""CSV files as programs and spreadsheets save them."""

import codecs
import csv
import io
import re
from collections.abc import Iterator
from pathlib import Path

from citation_sim.errors import InputError


def read_table(path: Path, most_bytes: int) -> tuple[list[str], Iterator[list[str]]]:
    """Return the columns' names in lower case, and the rows. Commas, semicolons or tabs part the cells."""
    try:
        if path.stat().st_size > most_bytes:
            raise InputError(f"{path}: larger than {most_bytes:,} bytes")
        data = path.read_bytes()
        text = data.decode("utf-16" if data[:2] in (codecs.BOM_LE, codecs.BOM_BE) else "utf-8-sig").lstrip()
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error
    except UnicodeDecodeError as error:
        raise InputError(f"{path}: not a CSV file in UTF-8 ({error})") from error
    rows = _rows(path, re.sub(r"\A(?i:sep)=.\s+", "", text))
    return [name.lower() for name in next(rows, [])], rows


def number(cell: str) -> float:
    """Return a cell's number. A comma within a cell can only be a decimal one."""
    return float(cell.replace(",", ".").replace("\N{MINUS SIGN}", "-"))


def _rows(path: Path, text: str) -> Iterator[list[str]]:
    separator = max(",;\t", key=text[:10_000].splitlines()[0].count) if text else ","
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)
    width = 0
    try:
        for line in reader:
            if not any(row := [cell.strip() for cell in line]):
                continue
            width = width or len(row)
            if len(row) != width:
                split = separator == "," and len(row) > width and re.search(r"\d,\d", ",".join(row))
                remedy = "; a decimal comma splits a number in two, so write a point" if split else ""
                raise InputError(f"{path}: line {reader.line_num} has {len(row)} cells, not {width}{remedy}")
            yield row
    except csv.Error as error:
        raise InputError(f"{path}: not a CSV file ({error})") from error
