"""Each person's language."""

import sqlalchemy as sa
from alembic import op

revision = "0027"
down_revision = "0026"


def upgrade() -> None:
    for name in ("language", "launch_language"):
        op.add_column("people", sa.Column(name, sa.Text()))
