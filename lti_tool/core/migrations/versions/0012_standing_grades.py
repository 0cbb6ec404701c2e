"""Grades that stand still: those that were kept as sent, those that a teacher has revised, and regrades."""

import sqlalchemy as sa
from alembic import op

revision = "0012"
down_revision = "0011"


def upgrade() -> None:
    flags = {"grades_deliveries": "kept", "grades_cells": "revised", "grades_publications": "regrade"}
    for table, name in flags.items():
        op.add_column(table, sa.Column(name, sa.Boolean(), nullable=False, server_default=sa.false()))
    # The engine now gives other grades for the same reviews, which is no reason to change one that was published.
    reviewing = "SELECT id FROM grades_publications WHERE sheet = 'reviewing'"
    op.execute(f"UPDATE grades_deliveries SET kept = (explanation IS NOT NULL OR publication_id IN ({reviewing}))")
