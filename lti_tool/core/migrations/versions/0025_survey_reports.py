"""A survey's ratings, and what a teacher adds to its report."""

import sqlalchemy as sa
from alembic import op

revision = "0025"
down_revision = "0024"


def upgrade() -> None:
    op.create_table(
        "comments_ratings",
        _survey_key(),
        sa.Column("counts", sa.Text, nullable=False),
        sa.Column("invited", sa.Integer),
    )
    op.create_table(
        "comments_reports",
        _survey_key(),
        sa.Column("invited", sa.Integer),
        sa.Column("earlier_id", sa.Integer),
        sa.Column("left_out", sa.JSON, nullable=False),
    )
    op.create_table(
        "comments_approved_quotes",
        _survey_key(),
        sa.Column("finding", sa.Text, primary_key=True),
        sa.Column("answer_id", sa.Text, primary_key=True),
        sa.Column("start", sa.Integer, nullable=False),
        sa.Column("end", sa.Integer, nullable=False),
        sa.Column("author_id", sa.Integer, sa.ForeignKey("people.id", ondelete="CASCADE"), index=True),
    )
    op.create_table(
        "comments_replies",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("course_id", sa.Integer, sa.ForeignKey("courses.id", ondelete="CASCADE"), nullable=False, index=True),
        sa.Column("survey_id", sa.Integer, sa.ForeignKey("comments_surveys.id", ondelete="SET NULL")),
        sa.Column("title", sa.Text, nullable=False),
        sa.Column("writer_id", sa.Integer, sa.ForeignKey("people.id", ondelete="SET NULL")),
        sa.Column("draft", sa.Text, nullable=False),
        sa.Column("released", sa.Text, nullable=False),
        sa.Column("released_at", sa.DateTime),
        sa.UniqueConstraint("survey_id"),
    )


def _survey_key() -> sa.Column[int]:
    return sa.Column(
        "survey_id", sa.Integer, sa.ForeignKey("comments_surveys.id", ondelete="CASCADE"), primary_key=True
    )
