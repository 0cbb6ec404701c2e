"""Vectors on disk, under a hash of their text. It holds no text, time or order of arrival."""

import hashlib
import sqlite3
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from contextvars import ContextVar

from engines.errors import UserError
from engines.messages import _
from engines.text.folder import data_dir

_KEYS_PER_QUERY = 500
_KEY_BYTES = 16
_PREFIX_BYTES = 3
_read_only = ContextVar("read_only", default=False)


def key_of(text: str) -> bytes:
    return hashlib.blake2b(text.encode(errors="replace"), digest_size=_KEY_BYTES).digest()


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
    if _read_only.get():
        return
    with _database() as database:
        rows = ((key, variant, values[key]) for key in sorted(values))
        database.executemany("INSERT OR IGNORE INTO vectors VALUES (?, ?, ?)", rows)


@contextmanager
def read_only() -> Iterator[None]:
    """What this thread encodes meanwhile leaves no trace on disk."""
    token = _read_only.set(True)
    try:
        yield
    finally:
        _read_only.reset(token)


def forget(texts: Iterable[str]) -> None:
    """Erase every vector of these texts, whichever model made it."""
    with _database() as database:
        database.executemany("DELETE FROM vectors WHERE key = ?", ((key_of(text),) for text in texts))


def key_prefixes(texts: Iterable[str]) -> bytes:
    """Enough of each key for another cache to erase its vector, along with one in 16 million of the others."""
    return b"".join(sorted({key_of(text)[:_PREFIX_BYTES] for text in texts}))


def catch_up(erasures: Collection[str], prefixes_of: Callable[[str], bytes]) -> None:
    """Apply those of the recent erasures that are new here. A cache that knows none may have missed older ones."""
    with _database() as database:
        applied = {name for (name,) in database.execute("SELECT name FROM erasures")}
        if applied == set(erasures):
            return
        if applied.isdisjoint(erasures):
            database.execute("DELETE FROM vectors")
        else:
            for prefixes in map(prefixes_of, set(erasures) - applied):
                starts = (prefixes[at : at + _PREFIX_BYTES] for at in range(0, len(prefixes), _PREFIX_BYTES))
                ranges = ((start, start.ljust(_KEY_BYTES, b"\xff")) for start in starts)
                database.executemany("DELETE FROM vectors WHERE key BETWEEN ? AND ?", ranges)
        database.execute("DELETE FROM erasures")
        database.executemany("INSERT INTO erasures VALUES (?)", ((name,) for name in erasures))


@contextmanager
def _database() -> Iterator[sqlite3.Connection]:
    path = data_dir() / "encoder" / "vectors.sqlite"
    try:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with closing(sqlite3.connect(path, timeout=120)) as database, database:
            database.executescript(
                "PRAGMA page_size = 16384; PRAGMA secure_delete = ON; CREATE TABLE IF NOT EXISTS vectors "
                "(key BLOB, variant TEXT, value BLOB, PRIMARY KEY (key, variant)) WITHOUT ROWID; "
                "CREATE TABLE IF NOT EXISTS erasures (name TEXT PRIMARY KEY) WITHOUT ROWID"
            )
            yield database
    except (OSError, sqlite3.Error) as error:
        raise UserError(
            _(
                "The cache {path} cannot be used ({error}). "
                "Delete it, or set COURSELENS_DATA_DIR to a writable folder.",
                path=path,
                error=error,
            )
        ) from error
