"""What tells our grades from a teacher's after a fault, a reset or a new maximum, and who counts in the total."""

import sqlalchemy as sa
from alembic import op

revision = "0008"
down_revision = "0007"


def _flag(name: str, default: bool) -> sa.Column[bool]:
    return sa.Column(name, sa.Boolean(), nullable=False, server_default=sa.true() if default else sa.false())


def upgrade() -> None:
    for name in ("orphans", "kept_orphans"):
        op.add_column("grades_courses", sa.Column(name, sa.JSON(none_as_null=True)))
    op.add_column("grades_activities", sa.Column("accepted_miscount", sa.Text()))
    op.add_column("grades_entries", sa.Column("last_submission", sa.Text()))
    op.add_column("grades_reviews", _flag("withdrawn", False))
    op.add_column("grades_deliveries", _flag("for_work", True))
    op.add_column("grades_deliveries", sa.Column("attempted_at", sa.DateTime()))
    op.add_column("grades_deliveries", sa.Column("receipt", sa.Text()))
    with op.batch_alter_table("grades_deliveries") as table:
        table.add_column(sa.Column("earlier_attempt_id", sa.Integer()))
        name = "fk_grades_deliveries_earlier_attempt_id"
        table.create_foreign_key(name, "grades_deliveries", ["earlier_attempt_id"], ["id"], ondelete="SET NULL")
        table.create_index("ix_grades_deliveries_earlier_attempt_id", ["earlier_attempt_id"])
    op.add_column("grades_cells", sa.Column("own_value", sa.Double()))
    op.add_column("grades_cells", sa.Column("max_points", sa.Double()))
    op.add_column("grades_cells", _flag("removed", False))

    op.execute("UPDATE grades_entries SET last_submission = submission")
    op.execute("UPDATE grades_cells SET own_value = (SELECT read_back FROM grades_deliveries WHERE id = delivery_id)")
    op.execute("UPDATE grades_cells SET removed = (value IS NULL AND own_value IS NOT NULL)")
