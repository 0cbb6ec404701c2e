"""Whether a hosted question was read from the LMS itself."""

import sqlalchemy as sa
from alembic import op

revision = "0016"
down_revision = "0015"


def upgrade() -> None:
    op.add_column("practice_hosted", sa.Column("from_lms", sa.Boolean, nullable=False, server_default=sa.false()))
