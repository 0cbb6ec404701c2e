"""Vectors on disk, under a hash of their text. It holds no text, time or order of arrival."""

import hashlib
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager

from engines.errors import UserError
from engines.text.folder import data_dir

_KEYS_PER_QUERY = 500


def key_of(text: str) -> bytes:
    return hashlib.blake2b(text.encode(errors="replace"), digest_size=16).digest()


def read(variant: str, keys: Sequence[bytes]) -> dict[bytes, bytes]:
    """What is stored for those keys, by the model, adapter and precision that `variant` names."""
    found: dict[bytes, bytes] = {}
    with _database() as database:
        for start in range(0, len(keys), _KEYS_PER_QUERY):
            some = keys[start : start + _KEYS_PER_QUERY]
            query = f"SELECT key, value FROM vectors WHERE variant = ? AND key IN ({','.join('?' * len(some))})"
            found.update(database.execute(query, [variant, *some]))
    return found


def write(variant: str, values: dict[bytes, bytes]) -> None:
    with _database() as database:
        rows = ((key, variant, values[key]) for key in sorted(values))
        database.executemany("INSERT OR IGNORE INTO vectors VALUES (?, ?, ?)", rows)


def forget(texts: Iterable[str]) -> None:
    """Erase every vector of these texts, whichever model made it."""
    with _database() as database:
        database.executemany("DELETE FROM vectors WHERE key = ?", ((key_of(text),) for text in texts))


@contextmanager
def _database() -> Iterator[sqlite3.Connection]:
    path = data_dir() / "encoder" / "vectors.sqlite"
    try:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with closing(sqlite3.connect(path, timeout=120)) as database, database:
            database.executescript(
                "PRAGMA page_size = 16384; PRAGMA secure_delete = ON; CREATE TABLE IF NOT EXISTS vectors "
                "(key BLOB, variant TEXT, value BLOB, PRIMARY KEY (key, variant)) WITHOUT ROWID"
            )
            yield database
    except (OSError, sqlite3.Error) as error:
        raise UserError(
            f"The cache {path} cannot be used ({error}). Delete it, or set COURSELENS_DATA_DIR to a writable folder."
        ) from error
