"""What the clock needs to pace its jobs, to give way to people's, and to notice that it has jumped."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    op.add_column("jobs", sa.Column("scheduled", sa.Boolean(), nullable=False, server_default=sa.false()))
    op.create_index(
        "ix_jobs_kind_course_id_created_at_scheduled", "jobs", ["kind", "course_id", "created_at", "scheduled"]
    )
    op.add_column("installation", sa.Column("steady_at", sa.DateTime()))
    op.add_column("grades_courses", sa.Column("watch_seconds", sa.Integer()))
    op.add_column("comments_pulls", sa.Column("digest", sa.Text()))
    op.add_column("comments_pulls", sa.Column("answered_in", sa.DateTime()))
