"""When a survey's waiting responses all come in, and which of their answers come sooner."""

import sqlalchemy as sa
from alembic import op

revision = "0029"
down_revision = "0028"


def upgrade() -> None:
    op.add_column("comments_surveys", sa.Column("waiting", sa.Text))
