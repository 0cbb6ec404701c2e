"""Whether a hosted question was read from the LMS itself, and the class's mastery."""

import sqlalchemy as sa
from alembic import op

revision = "0017"
down_revision = "0016"


def upgrade() -> None:
    op.add_column("practice_hosted", sa.Column("from_lms", sa.Boolean, nullable=False, server_default=sa.false()))
    op.add_column("practice_courses", sa.Column("class_mastery", sa.Text))
