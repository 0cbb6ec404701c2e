"""Peer-assessment sheets that teachers upload."""

import sqlalchemy as sa
from alembic import op

revision = "0026"
down_revision = "0025"


def upgrade() -> None:
    op.create_table(
        "grades_uploads",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("activity_id", sa.Integer, _owner("grades_activities"), nullable=False, index=True),
        sa.Column("file_name", sa.Text, nullable=False),
        sa.Column("uploaded_at", sa.DateTime, nullable=False),
        sa.Column("in_use", sa.Boolean, nullable=False),
        *(sa.Column(name, sa.Integer, nullable=False) for name in ("works", "reviews")),
    )
    op.create_table(
        "grades_uploaded_authors",
        sa.Column("upload_id", sa.Integer, _owner("grades_uploads"), primary_key=True),
        sa.Column("student_id", sa.Integer, _owner("people"), primary_key=True, index=True),
        *(sa.Column(name, sa.Text, nullable=False) for name in ("submission", "title")),
        sa.Column("name_digests", sa.JSON, nullable=False),
    )
    op.create_table(
        "grades_uploaded_reviews",
        sa.Column("upload_id", sa.Integer, _owner("grades_uploads"), primary_key=True),
        sa.Column("submission", sa.Text, primary_key=True),
        sa.Column("reviewer_id", sa.Integer, _owner("people"), primary_key=True, index=True),
        sa.Column("name_digest", sa.Text, nullable=False),
        *(sa.Column(name, sa.Double, nullable=False) for name in ("percent", "weight")),
        sa.Column("criteria", sa.JSON, nullable=False),
    )


def _owner(table: str) -> sa.ForeignKey:
    return sa.ForeignKey(f"{table}.id", ondelete="CASCADE")
