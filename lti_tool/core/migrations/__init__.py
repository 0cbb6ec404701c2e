"""The schema's history, kept by Alembic.

A released migration is never edited. No migration imports the application's code, which would change under it.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from alembic import command
from alembic.config import Config
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy import Connection, text
from sqlalchemy.exc import DBAPIError, SQLAlchemyError

from engines.errors import UserError
from lti_tool.core.database import engine
from lti_tool.core.migrations import backups

_SCRIPTS = Path(__file__).parent
_LOCK = 0x436F75727365


def config(connection: Connection) -> Config:
    alembic = Config(attributes={"connection": connection})
    alembic.set_main_option("script_location", str(_SCRIPTS).replace("%", "%%"))
    return alembic


def is_current(connection: Connection) -> bool:
    return _revision(connection) == _known_revisions(connection)[0]


def upgrade() -> None:
    """Bring the database up to date, wholly or not at all. Processes that start together take turns."""
    with _locked_database() as connection:
        revision, known = _revision(connection), _known_revisions(connection)
        if revision == known[0]:
            return
        if revision and revision not in known:
            raise UserError(
                f"The database was written by a newer CourseLens: its schema is {revision}, and this version knows "
                f"only those up to {known[0]}. Nothing was changed. Run the newer version, or restore a backup from "
                "before the upgrade."
            )
        if revision:
            backups.save(revision)
        try:
            _migrate(connection)
        except Exception as error:
            connection.rollback()
            # The earlier version would not know to delete the copy when someone is erased.
            backups.delete()
            raise UserError(
                f"The database could not be upgraded: {_cause(error)}. It is as it was, so the version of CourseLens "
                "that you had before still runs on it."
            ) from error


def _revision(connection: Connection) -> str | None:
    return MigrationContext.configure(connection).get_current_revision()


def _known_revisions(connection: Connection) -> list[str]:
    """Newest first."""
    return [script.revision for script in ScriptDirectory.from_config(config(connection)).walk_revisions()]


@contextmanager
def _locked_database() -> Iterator[Connection]:
    """A connection in a transaction that covers changes to the schema too. It is rolled back unless committed."""
    try:
        connection = engine().connect()
    except (SQLAlchemyError, ValueError) as error:
        cause = str(getattr(error, "orig", error)).partition("\n")[0]
        raise UserError(f"The database can't be opened: {cause}. Check COURSELENS_DATABASE_URL.") from None
    with connection:
        if connection.dialect.name == "sqlite":
            # SQLite alters a table by copying it and dropping the original, and with foreign keys on, that drop would
            # delete every row that refers to it: https://sqlite.org/lang_altertable.html#otheralter
            connection.detach()  # So that the pool never hands it out with them off.
            connection.execute(text("PRAGMA foreign_keys=OFF"))
            # Python's driver would begin only at the first change to a row, and commit all DDL before that.
            connection.execute(text("BEGIN IMMEDIATE"))
        else:
            connection.execute(text(f"SELECT pg_advisory_xact_lock({_LOCK})"))
        yield connection


def _migrate(connection: Connection) -> None:
    orphans = _orphans(connection)
    command.upgrade(config(connection), "head")
    if _orphans(connection) > orphans:
        raise UserError("it would have left rows that refer to missing ones")
    connection.commit()


def _orphans(connection: Connection) -> int:
    """How many rows break a foreign key. PostgreSQL lets none do so."""
    if connection.dialect.name != "sqlite":
        return 0
    return len(connection.execute(text("PRAGMA foreign_key_check")).all())


def _cause(error: Exception) -> str:
    """The rest of an error can quote a row, and this ends up in logs."""
    if isinstance(error, DBAPIError | UserError):
        return str(getattr(error, "orig", error)).partition("\n")[0].rstrip(".")
    return f"a migration failed with {type(error).__name__}"
