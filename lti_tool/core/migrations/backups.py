"""The copy of a SQLite database that is set aside before a migration. It holds student data, so it is not kept long."""

import sqlite3
from contextlib import closing, suppress
from datetime import timedelta
from glob import escape
from pathlib import Path

from engines.errors import UserError
from lti_tool.core.database import engine, now

KEPT = timedelta(days=14)
_INFIX = ".before-upgrade-from-"


def save(revision: str) -> None:
    """Copy the database, in place of any earlier copy. The caller holds the write lock."""
    database = _database_file()
    if database is None:
        return
    backup = database.with_name(f"{database.name}{_INFIX}{revision}")
    draft = backup.with_name(f"{backup.name}.partial")
    try:
        draft.unlink(missing_ok=True)
        draft.touch(mode=0o600)
        # Unlike a copy of the file, this includes what is still in the write-ahead log.
        with closing(sqlite3.connect(database)) as source, closing(sqlite3.connect(draft)) as target:
            source.backup(target)
        draft.replace(backup)
    except (OSError, sqlite3.Error) as error:
        with suppress(OSError):
            draft.unlink()
        raise UserError(
            f"The database was not upgraded, because it could not first be copied to {backup}: "
            f"{getattr(error, 'strerror', error)}. That folder must be writable, with room for the copy."
        ) from None
    for earlier in set(_files()) - {backup}:
        earlier.unlink(missing_ok=True)


def delete() -> None:
    for file in _files():
        file.unlink(missing_ok=True)


def delete_if_old() -> None:
    for file in _files():
        with suppress(FileNotFoundError):
            if file.stat().st_mtime < (now() - KEPT).timestamp():
                file.unlink()


def _database_file() -> Path | None:
    url = engine().url
    return Path(url.database) if engine().name == "sqlite" and url.database else None


def _files() -> list[Path]:
    """With whatever an interrupted copy left behind."""
    database = _database_file()
    return list(database.parent.glob(f"{escape(database.name)}{_INFIX}*")) if database else []
