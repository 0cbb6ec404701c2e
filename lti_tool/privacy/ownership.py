"""Which rows of each table belong to a course or a person, and making their deletion last."""

from collections.abc import Iterator
from typing import Any

from sqlalchemy import ColumnElement, Table, or_, select, text

from lti_tool.core.database import Base, db, engine
from lti_tool.core.migrations import backups


def owned_rows(owner: type[Base], owner_id: int) -> Iterator[tuple[Table, ColumnElement[bool]]]:
    """Each table that has rows which would be deleted with the owner, and the condition that finds them."""
    root = Base.metadata.tables[owner.__tablename__]
    conditions: dict[Table, ColumnElement[Any]] = {root: root.c.id == owner_id}
    for table in Base.metadata.sorted_tables:
        ways = [
            key.parent.in_(select(key.column).where(conditions[key.column.table]))
            for key in table.foreign_keys
            if key.ondelete == "CASCADE" and key.column.table in conditions
        ]
        if ways:
            conditions[table] = or_(*ways)
    yield from conditions.items()


def commit_erasure() -> None:
    """SQLite's log, and the copy that was made before an upgrade, would otherwise still hold the rows."""
    db.commit()
    backups.delete()
    if engine().name == "sqlite":
        db.execute(text("PRAGMA wal_checkpoint(TRUNCATE)")).all()
        db.commit()
