"""CSV and TSV as rows of text."""

import csv
import io
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice, zip_longest

import polars as pl

from engines.errors import UserError
from engines.messages import _
from lti_tool.core.decoding import decode
from lti_tool.core.spreadsheets.sources import MAX_BYTES, MAX_CELLS, MAX_ROWS, check_shape

# The first never occurs, and so reads a one-column file whose lines hold commas.
SEPARATORS = "\x1f,;\t|"
TOP_ROWS = 50
_PAGE_OR_JSON = re.compile(r"""(?i)\s*(<(!doctype|html|\?xml|table)\b|[\[\s]*\{\s*"[^"\n]*"\s*:)""")

csv.field_size_limit(MAX_BYTES)


def decoded(name: str, data: bytes) -> str:
    refusal = UserError(
        _("{file} is not a CSV, TSV or XLSX file. Save or download it as one of those, with no password.", file=name)
    )
    if data.startswith((b"\xd0\xcf\x11\xe0", b"%PDF", b"\x89PNG", b"\xff\xd8\xff")):
        raise refusal
    text = decode(data)
    if _PAGE_OR_JSON.match(text[:200]):
        raise refusal
    return _with_header_quoted(text.replace("\0", ""))


def _with_header_quoted(text: str) -> str:
    """Questions that were typed in with their commas would each put every later heading over the wrong column."""
    line = text[: 2**16].partition("\n")[0]
    headings = re.split(r",(?! )", line.rstrip("\r"))
    if '"' in line or not any(", " in each and " " in each.replace(", ", "") for each in headings):
        return text
    widths = [len(row) for row in top_rows(text, ",")[1:-1] if row]
    if len(widths) < 3 or len(headings) < 2 or set(widths) != {len(headings)}:
        return text
    return ",".join(f'"{each}"' for each in headings) + text[len(line) :]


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
            _(
                "{file}, row {row:d}: a quotation mark ({mark}) is not closed where its cell ends. "
                "Put the whole cell in quotation marks, and double those inside it.",
                file=name,
                row=count + 1,
                mark='"',
            )
        ) from None


def cells(name: str, text: str, separator: str, header: int, width: int) -> pl.DataFrame:
    """The rows below the header, as `width` columns of text."""
    breaks = text.count("\n")
    # With quotation marks, a line break may lie inside a cell, and the rows are counted as they are read.
    check_shape(name, 0 if '"' in text else breaks, width)
    *top, body = text.split("\n", header + 1) if breaks > header else (text, "")
    # Polars is several times as fast, and reads exactly as Excel does unless a quotation mark is out of place.
    if breaks <= min(MAX_ROWS, MAX_CELLS // width) and all(_is_well_quoted(each, separator) for each in (*top, body)):
        # Polars takes the width from the first line. Rows with more cells than the header are left to the slow way.
        lines = (separator * width + "\n" + body).encode()
        with suppress(pl.exceptions.ComputeError):
            frame = pl.read_csv(lines, has_header=False, separator=separator, infer_schema=False)
            if frame.to_series(width).null_count() == frame.height:
                return frame[1:, :width]
    below = islice(rows(name, text, separator), header + 1, None)
    parts = [as_frame([], width)]
    while batch := list(islice(below, 20_000)):
        for index, row in enumerate(batch):
            if len(row) > width and "".join(row[width:]).strip():
                number = header + 2 + sum(map(len, parts)) + index
                raise UserError(
                    _(
                        "{file}, row {row:d} has {cells} cells, but the header has {width}. Put quotation marks "
                        'round any cell that holds "{separator}".',
                        file=name,
                        row=number,
                        cells=len(row),
                        width=width,
                        separator=separator,
                    )
                )
        parts.append(as_frame(batch, width))
    return pl.concat(parts, rechunk=True)


def _is_well_quoted(text: str, separator: str) -> bool:
    """Whether quotation marks only enclose whole cells, or are doubled within those."""
    cell = rf'(?:"(?:[^"]|"")*"|[^"{separator}\n]*)'
    return '"' not in text or bool(pl.Series([text]).str.contains(rf"\A{cell}(?:[{separator}\n]{cell})*\z").item())


def as_frame(rows: list[list[str]], width: int) -> pl.DataFrame:
    """Rows of any length as `width` columns of text."""
    columns = islice(zip_longest([""] * width, *rows, fillvalue=""), width)
    return pl.DataFrame([pl.Series(str(position), column, pl.String) for position, column in enumerate(columns)])[1:]


def _reader(text: str, separator: str, strict: bool) -> Iterator[list[str]]:
    return csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True, strict=strict)
