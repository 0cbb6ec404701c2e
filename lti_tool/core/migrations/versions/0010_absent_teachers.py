"""Since when a teacher who has consented has been missing from the course."""

import sqlalchemy as sa
from alembic import op

revision = "0010"
down_revision = "0009"


def upgrade() -> None:
    op.add_column("grants", sa.Column("absent_since", sa.DateTime()))
