"""A mark's rubric and comment, each marker's queue, and the teacher's caps."""

import sqlalchemy as sa
from alembic import op

revision = "0009"
down_revision = "0008"


def upgrade() -> None:
    for name in ("max_fall", "max_rise"):
        op.add_column("grades_courses", sa.Column(name, sa.Double()))
    op.add_column("grades_activities", sa.Column("rubric", sa.Text()))
    op.add_column("grades_activities", sa.Column("class_shift", sa.Double()))
    op.add_column("grades_entries", sa.Column("mark_criteria", sa.JSON(none_as_null=True)))
    op.add_column("grades_entries", sa.Column("mark_comment", sa.Text()))
    for name in ("confirmed_grade", "penalty_grade"):
        op.add_column("grades_entries", sa.Column(name, sa.Double()))
    op.add_column(
        "grades_courses", sa.Column("shows_intervals", sa.Boolean(), nullable=False, server_default=sa.false())
    )
    op.create_table(
        "grades_queues",
        sa.Column("activity_id", sa.Integer(), nullable=False),
        sa.Column("marker_id", sa.Integer(), nullable=False),
        sa.Column("submissions", sa.JSON(none_as_null=True), nullable=False),
        sa.PrimaryKeyConstraint("activity_id", "marker_id", name="pk_grades_queues"),
        sa.ForeignKeyConstraint(
            ["activity_id"], ["grades_activities.id"], name="fk_grades_queues_activity_id", ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(["marker_id"], ["people.id"], name="fk_grades_queues_marker_id", ondelete="CASCADE"),
    )
    op.create_index("ix_grades_queues_marker_id", "grades_queues", ["marker_id"])
