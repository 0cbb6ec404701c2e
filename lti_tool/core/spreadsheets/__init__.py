"""The one reader and the one writer of tables, for every command, upload and export."""

from lti_tool.core.spreadsheets.columns import ColumnSpec
from lti_tool.core.spreadsheets.contents import Kind
from lti_tool.core.spreadsheets.reading import read_grid, read_sheet, read_table
from lti_tool.core.spreadsheets.sheet import SKIP, ColumnUse, Overrides, Sheet, UnclearColumns, showing_columns
from lti_tool.core.spreadsheets.sources import MAX_BYTES, Source, Upload
from lti_tool.core.spreadsheets.table import Table
from lti_tool.core.spreadsheets.writing import (
    MEDIA_TYPES,
    Columns,
    Format,
    misread_by_excel,
    output_format,
    table_bytes,
    write_table,
)

__all__ = [
    "MAX_BYTES",
    "MEDIA_TYPES",
    "SKIP",
    "ColumnSpec",
    "ColumnUse",
    "Columns",
    "Format",
    "Kind",
    "Overrides",
    "Sheet",
    "Source",
    "Table",
    "UnclearColumns",
    "Upload",
    "misread_by_excel",
    "output_format",
    "read_grid",
    "read_sheet",
    "read_table",
    "showing_columns",
    "table_bytes",
    "write_table",
]
