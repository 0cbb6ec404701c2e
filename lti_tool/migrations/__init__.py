"""The schema's history, kept by Alembic."""

from pathlib import Path

from alembic import command
from alembic.config import Config
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy import Connection, text

from lti_tool.database import engine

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
    with engine().begin() as connection:
        take_turn = (
            "BEGIN IMMEDIATE" if connection.dialect.name == "sqlite" else f"SELECT pg_advisory_xact_lock({_LOCK})"
        )
        connection.execute(text(take_turn))
        command.upgrade(config(connection), "head")
