"""The concept map's sections, core concepts, imports and release, and where students practise each concept."""

import sqlalchemy as sa
from alembic import op

revision = "0011"
down_revision = "0010"


def upgrade() -> None:
    op.add_column("concepts_readings", sa.Column("section", sa.Text, nullable=False, server_default=""))
    op.add_column("concepts_terms", sa.Column("core", sa.Boolean))
    op.add_column("concepts_maps", sa.Column("drafts_links", sa.Boolean, nullable=False, server_default=sa.true()))
    op.add_column("concepts_maps", sa.Column("released", sa.Boolean, nullable=False, server_default=sa.false()))
    op.add_column("concepts_maps", sa.Column("pending_import", sa.Text))
    op.add_column("practice_courses", sa.Column("concept_problems", sa.Text))
