"""What undoing needs: the concept map's changes, and a judge's logs that were deleted or replaced."""

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    op.create_table(
        "concepts_changes",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("course_id", sa.Integer, sa.ForeignKey("courses.id", ondelete="CASCADE"), nullable=False, index=True),
        sa.Column("made_at", sa.DateTime, nullable=False, index=True),
        sa.Column("summary", sa.Text, nullable=False),
        sa.Column("difference", sa.Text, nullable=False),
    )
    op.add_column("concepts_maps", sa.Column("absent_left_out", sa.JSON))
    op.add_column("practice_courses", sa.Column("upload_form", sa.JSON))
    op.add_column("practice_sources", sa.Column("deleted_at", sa.DateTime))
    op.create_index("ix_practice_sources_deleted_at", "practice_sources", ["deleted_at"])
