"""Whether the teacher knows that a quiz's questions can't be seen."""

import sqlalchemy as sa
from alembic import op

revision = "0022"
down_revision = "0021"


def upgrade() -> None:
    column = sa.Column("unseen_accepted", sa.Boolean, nullable=False, server_default=sa.false())
    op.add_column("practice_sources", column)
