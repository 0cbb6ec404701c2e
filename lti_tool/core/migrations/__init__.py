"""The schema's history, kept by Alembic."""

from pathlib import Path

from alembic import command
from alembic.config import Config
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy import Connection, text
from sqlalchemy.exc import SQLAlchemyError

from engines.errors import UserError
from lti_tool.core.database import engine

_LOCK = 0x436F75727365


def config(connection: Connection) -> Config:
    alembic = Config(attributes={"connection": connection})
    alembic.set_main_option("script_location", str(Path(__file__).parent).replace("%", "%%"))
    return alembic


def is_current(connection: Connection) -> bool:
    latest = ScriptDirectory.from_config(config(connection)).get_current_head()
    return MigrationContext.configure(connection).get_current_revision() == latest


def upgrade() -> None:
    """Bring the database up to date. Processes that start together take turns."""
    try:
        connection = engine().connect()
    except (SQLAlchemyError, ValueError) as error:
        cause = str(getattr(error, "orig", error)).partition("\n")[0]
        raise UserError(f"The database can't be opened: {cause}. Check COURSELENS_DATABASE_URL.") from None
    with connection, connection.begin():
        take_turn = (
            "BEGIN IMMEDIATE" if connection.dialect.name == "sqlite" else f"SELECT pg_advisory_xact_lock({_LOCK})"
        )
        connection.execute(text(take_turn))
        command.upgrade(config(connection), "head")
