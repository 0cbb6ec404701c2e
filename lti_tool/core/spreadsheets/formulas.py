"""Keeps text in a CSV or TSV file from becoming a spreadsheet formula, in a way that the reader can undo."""

import polars as pl

# Where the list separator is a semicolon, Excel also starts a new cell in the middle of one of ours.
_CELL_START = r"(^\s*|[;\t\r\n]\x22*)"
_FORMULA = r"('*[=+\-@])"


def escape_formulas(text: pl.Expr) -> pl.Expr:
    is_number = text.str.contains(r"^-\d+(\.\d+)?$")
    return pl.when(is_number).then(text).otherwise(text.str.replace_all(_CELL_START + _FORMULA, "${1}'${2}"))


def unescape_formulas(text: pl.Series) -> pl.Series:
    return text.str.replace_all(_CELL_START + "'" + _FORMULA, "${1}${2}")
