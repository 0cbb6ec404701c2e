"""CSV and TSV as rows of text."""

import csv
import io
from collections.abc import Iterator
from itertools import islice, zip_longest

import polars as pl
from bs4 import UnicodeDammit

from engines.errors import UserError
from lti_tool.tables.sources import MAX_BYTES, check_shape

# The first never occurs, and so reads a one-column file whose lines hold commas.
SEPARATORS = "\x1f,;\t|"
TOP_ROWS = 50

csv.field_size_limit(MAX_BYTES)


def decoded(name: str, data: bytes) -> str:
    if data.startswith((b"\xd0\xcf\x11\xe0", b"%PDF", b"\x89PNG", b"\xff\xd8\xff")):
        raise UserError(f"{name} is not a CSV, TSV or XLSX file. Save the table as one of those, with no password.")
    text = UnicodeDammit(data, user_encodings=["utf-8"]).unicode_markup or ""
    return text.replace("\r\n", "\n").replace("\r", "\n").replace("\0", "")


def top_rows(text: str, separator: str) -> list[list[str]]:
    """The rows among which a header is looked for."""
    return list(islice(_reader(text[: 2**20], separator, strict=False), TOP_ROWS))


def rows(name: str, text: str, separator: str) -> Iterator[list[str]]:
    count = widest = 0
    try:
        for count, row in enumerate(_reader(text, separator, strict=True), 1):
            if len(row) > widest or count % 1024 == 0:
                widest = max(widest, len(row))
                check_shape(name, count, widest)
            yield row
    except csv.Error:
        raise UserError(
            f'{name}, row {count + 1}: a quotation mark (") is not closed where its cell ends. '
            "Put the whole cell in quotation marks, and double those inside it."
        ) from None


def cells(name: str, text: str, separator: str, header: int, width: int) -> pl.DataFrame:
    """The rows below the header, as `width` columns of text."""
    if '"' not in text:
        # Logs of millions of rows seldom have quotes, and without them polars reads exactly as Excel does.
        check_shape(name, text.count("\n"), width)
        body = "".join(text.split("\n", header + 1)[header + 1 :])
        # Polars takes the width from the first line.
        lines = (separator * width + "\n" + body).encode()
        frame = pl.read_csv(
            lines, has_header=False, separator=separator, infer_schema=False, truncate_ragged_lines=True
        )
        if frame.to_series(width).null_count() == frame.height:
            return frame[1:, :width]
    below = islice(rows(name, text, separator), header + 1, None)
    parts = [as_frame([], width)]
    while batch := list(islice(below, 20_000)):
        for index, row in enumerate(batch):
            if len(row) > width and "".join(row[width:]).strip():
                number = header + 2 + sum(map(len, parts)) + index
                raise UserError(
                    f"{name}, row {number} has {len(row)} cells, but the header has {width}. "
                    f'Put quotation marks round any cell that holds "{separator}".'
                )
        parts.append(as_frame(batch, width))
    return pl.concat(parts, rechunk=True)


def as_frame(rows: list[list[str]], width: int) -> pl.DataFrame:
    """Rows of any length as `width` columns of text."""
    columns = islice(zip_longest([""] * width, *rows, fillvalue=""), width)
    return pl.DataFrame([pl.Series(str(place), column, pl.String) for place, column in enumerate(columns)])[1:]


def _reader(text: str, separator: str, strict: bool) -> Iterator[list[str]]:
    return csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True, strict=strict)
