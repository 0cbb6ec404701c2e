"""Each problem's concepts, and the teacher's corrections to them."""

import sqlalchemy as sa
from alembic import op

revision = "0015"
down_revision = "0014"


def upgrade() -> None:
    _create(
        "practice_ties",
        sa.Column("position", sa.Integer, nullable=False),
        sa.Column("excerpt", sa.Text, nullable=False),
        sa.Column("activity", sa.Text, nullable=False),
        sa.Column("source_id", sa.Integer),
        sa.Column("is_guess", sa.Boolean, nullable=False),
    )
    _create("practice_tie_corrections")


def _create(name: str, *columns: sa.schema.SchemaItem) -> None:
    op.create_table(
        name,
        sa.Column("course_id", sa.Integer, sa.ForeignKey("courses.id", ondelete="CASCADE"), primary_key=True),
        sa.Column("problem", sa.Text, primary_key=True),
        sa.Column("concepts", sa.JSON, nullable=False),
        *columns,
    )
