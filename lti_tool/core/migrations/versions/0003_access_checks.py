"""When the LMS last confirmed a person's access, and since when it has left out students or a quiz."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.add_column("courses", sa.Column("roster_short_since", sa.DateTime()))
    op.add_column("people", sa.Column("rights_checked_at", sa.DateTime()))
    op.add_column("people", sa.Column("enrolment_checked_at", sa.DateTime()))
    op.add_column("practice_sources", sa.Column("missing_since", sa.DateTime()))
