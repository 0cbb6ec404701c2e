"""What tells apart two people of one name."""

import sqlalchemy as sa
from alembic import op

revision = "0024"
down_revision = "0023"


def upgrade() -> None:
    op.add_column("people", sa.Column("identifier", sa.Text()))
    op.add_column("people", sa.Column("group_names", sa.JSON(none_as_null=True)))
