"""A grade for Canvas is recorded before it is sent, so a student can have several under way."""

import sqlalchemy as sa
from alembic import op

revision = "0013"
down_revision = "0012"


def upgrade() -> None:
    # No release had the table in its earlier form.
    op.drop_table("canvas_queued_grades")
    op.create_table(
        "canvas_queued_grades",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("person_id", sa.Integer(), nullable=False, index=True),
        sa.Column("assignment_id", sa.Text(), nullable=False),
        sa.Column("progress_id", sa.Text(), nullable=False),
        sa.Column("sent_at", sa.Double(), nullable=False),
        sa.Column("points", sa.Double()),
        sa.Column("seen_points", sa.Double()),
        sa.Column("seen_graded_at", sa.Double()),
        sa.ForeignKeyConstraint(
            ["person_id"], ["people.id"], name=op.f("fk_canvas_queued_grades_person_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_canvas_queued_grades")),
    )
