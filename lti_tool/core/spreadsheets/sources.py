"""A file's bytes, within stated limits."""

import gzip
import io
import zlib
from dataclasses import dataclass
from pathlib import Path

from engines.errors import UserError
from engines.messages import _, sentences

MAX_BYTES = 256 * 2**20
MAX_ROWS = 5_000_000
MAX_COLUMNS = 4096
MAX_CELLS = 60_000_000


@dataclass(frozen=True)
class Upload:
    name: str
    data: bytes


Source = Path | Upload


def unpacked(source: Source) -> bytes:
    try:
        with source.open("rb") if isinstance(source, Path) else io.BytesIO(source.data) as file:
            data = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise UserError(f"Cannot read {source}: {error.strerror}.") from None
    check_bytes(source.name, len(data))
    if data.startswith(b"\x1f\x8b"):
        try:
            data = gzip.GzipFile(fileobj=io.BytesIO(data)).read(MAX_BYTES + 1)
        except (OSError, EOFError, zlib.error):
            raise UserError(
                _("{file} is a damaged gzip file. Compress or download it again.", file=source.name)
            ) from None
        check_bytes(source.name, len(data))
    return data


def check_bytes(name: str, size: int) -> None:
    if size > MAX_BYTES:
        raise UserError(
            _(
                "{file} holds more than the limit of {limit} MB. Remove unused rows or columns.",
                file=name,
                limit=MAX_BYTES // 2**20,
            )
        )


def check_shape(name: str, rows: int, columns: int) -> None:
    if rows > MAX_ROWS:
        problem = _("{file} spans more than the limit of {limit} rows.", file=name, limit=MAX_ROWS)
    elif columns > MAX_COLUMNS:
        problem = _("{file} spans more than the limit of {limit} columns.", file=name, limit=MAX_COLUMNS)
    elif rows * columns > MAX_CELLS:
        problem = _("{file} spans more than the limit of {limit} cells.", file=name, limit=MAX_CELLS)
    else:
        return
    raise UserError(sentences(problem, _("Remove unused rows or columns.")))
