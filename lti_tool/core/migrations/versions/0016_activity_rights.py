"""Rights in one activity, and automatic passback that closes one."""

import sqlalchemy as sa
from alembic import op

revision = "0016"
down_revision = "0015"


def upgrade() -> None:
    op.add_column("people", sa.Column("activity_rights", sa.JSON(none_as_null=True)))
    op.add_column("notices", sa.Column("activity_url", sa.Text()))
    op.add_column("grades_activities", sa.Column("closed_at", sa.DateTime()))
    for table, name in (
        ("platforms", "tells_activity_rights"),
        ("comments_surveys", "needs_own_rights"),
        ("grades_activities", "closes_itself"),
    ):
        op.add_column(table, sa.Column(name, sa.Boolean(), nullable=False, server_default=sa.false()))
