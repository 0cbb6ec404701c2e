"""An outline of each student's row, and indexes, for the pages that go through a whole class."""

import sqlalchemy as sa
from alembic import op

revision = "0030"
down_revision = "0029"

FLAGS = ("by_teacher", "sent", "unsent", "waiting")
PARTS = ("row", "publish_activity", "publish_column", "regrade_activity", "regrade_column", "reviewing", "undo")


def upgrade() -> None:
    for table in ("grades_entries", "grades_cells", "grades_deliveries"):
        op.add_column(table, sa.Column("stamp", sa.BigInteger, nullable=False, server_default="1"))
    op.create_index("ix_grades_entries_stamps", "grades_entries", ["activity_id", "student_id", "submission", "stamp"])
    counted = ["withdrawn", "finished", "has_text", "has_files", "described_revision", "flagged", "labels"]
    op.create_index(
        "ix_grades_feedback_reviews_counted",
        "grades_feedback_reviews",
        ["activity_id", "reviewer_id", *counted, "submission", "id"],
    )
    listed = ["course_id", "fitted_at", "offered", "stuck", "practised_at"]
    op.create_index("ix_practice_plans_listed", "practice_plans", listed)
    op.create_index("ix_comments_answers_survey_id", "comments_answers", ["survey_id"])
    op.create_table(
        "grades_outlines",
        sa.Column("entry_id", sa.Integer, sa.ForeignKey("grades_entries.id", ondelete="CASCADE"), primary_key=True),
        sa.Column("basis", sa.BigInteger, nullable=False),
        sa.Column("earned", sa.Double),
        *(sa.Column(name, sa.Boolean, nullable=False) for name in FLAGS),
        *(sa.Column(name, sa.Text) for name in PARTS),
    )
    tallies = [f"tally_{name}" for name in FLAGS]
    op.execute(
        f"INSERT INTO grades_outlines (entry_id, basis, {', '.join(FLAGS)}) "
        f"SELECT id, 0, {', '.join(tallies)} FROM grades_entries"
    )
    for name in tallies:
        op.execute(f"ALTER TABLE grades_entries DROP COLUMN {name}")
