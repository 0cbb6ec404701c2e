"""Forums, and the posts in them that staff have not answered."""

import sqlalchemy as sa
from alembic import op

revision = "0019"
down_revision = "0018"


def upgrade() -> None:
    op.create_table(
        "comments_forum_pulls",
        sa.Column("course_id", sa.Integer, sa.ForeignKey("courses.id", ondelete="CASCADE"), primary_key=True),
        sa.Column("pulled_at", sa.DateTime),
        sa.Column("withheld", sa.Text),
    )
    op.create_table(
        "comments_forums",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("course_id", sa.Integer, sa.ForeignKey("courses.id", ondelete="CASCADE"), nullable=False, index=True),
        sa.Column("lms_id", sa.Text, nullable=False),
        sa.Column("position", sa.Integer),
        sa.Column("details", sa.Text, nullable=False),
        sa.Column("watched", sa.Boolean, nullable=False),
        sa.UniqueConstraint("course_id", "lms_id"),
    )
    op.create_table(
        "comments_posts",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("forum_id", sa.Integer, sa.ForeignKey("comments_forums.id", ondelete="CASCADE"), nullable=False),
        sa.Column("lms_id", sa.Text, nullable=False),
        sa.Column("author_id", sa.Integer, sa.ForeignKey("people.id", ondelete="CASCADE"), nullable=False, index=True),
        sa.Column("group", sa.Text),
        sa.Column("posted_at", sa.DateTime, nullable=False),
        sa.Column("subject", sa.Text, nullable=False),
        sa.Column("text", sa.Text, nullable=False),
        sa.Column("url", sa.Text, nullable=False),
        sa.Column("kind", sa.Text),
        sa.Column("flagged", sa.Boolean, nullable=False),
        sa.Column("dismissed", sa.Boolean, nullable=False),
        sa.UniqueConstraint("forum_id", "lms_id"),
        sqlite_autoincrement=True,
    )
