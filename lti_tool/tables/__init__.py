"""The one reader and the one writer of tables, for every command, upload and export."""

from lti_tool.tables.columns import Column
from lti_tool.tables.reading import MissingColumn, read_grid, read_table
from lti_tool.tables.sources import MAX_BYTES, Source, Upload
from lti_tool.tables.table import Table
from lti_tool.tables.writing import (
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
    "Column",
    "Columns",
    "Format",
    "MissingColumn",
    "Source",
    "Table",
    "Upload",
    "misread_by_excel",
    "output_format",
    "read_grid",
    "read_table",
    "table_bytes",
    "write_table",
]
