"""Plain names for the keys that describe an access restriction which we can't evaluate."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"

RENAMED = [
    ("practice_sources", "details", "doubt", "unchecked_restriction"),
    ("practice_sources", "details", "doubted", "restriction_conditions"),
    ("practice_permits", "attempt", "doubtful", "conditional"),
    ("practice_permits", "review", "doubtful", "conditional"),
]


def upgrade() -> None:
    for table, name, old, new in RENAMED:
        column = sa.column(name, sa.Text)
        # Inside a JSON string the quotes would be escaped, so this matches keys alone.
        op.execute(sa.table(table, column).update().values({name: sa.func.replace(column, f'"{old}":', f'"{new}":')}))
