"""The grades that wait in Canvas's queue, and a note of what was left out of a submission's reviews."""

import sqlalchemy as sa
from alembic import op

revision = "0007"
down_revision = "0006"


def upgrade() -> None:
    op.add_column("grades_entries", sa.Column("review_note", sa.Text()))
    op.create_table(
        "canvas_queued_grades",
        sa.Column("person_id", sa.Integer(), nullable=False),
        sa.Column("assignment_id", sa.Text(), nullable=False),
        sa.Column("progress_id", sa.Text(), nullable=False),
        sa.Column("points", sa.Double()),
        sa.Column("seen_points", sa.Double()),
        sa.Column("seen_graded_at", sa.Double()),
        sa.ForeignKeyConstraint(
            ["person_id"], ["people.id"], name=op.f("fk_canvas_queued_grades_person_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("person_id", "assignment_id", name=op.f("pk_canvas_queued_grades")),
    )
