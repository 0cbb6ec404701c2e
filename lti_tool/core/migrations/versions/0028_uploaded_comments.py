"""The comments in an uploaded sheet, and how many of an activity's teacher grades set the scale."""

import sqlalchemy as sa
from alembic import op

revision = "0028"
down_revision = "0027"


def upgrade() -> None:
    op.add_column("grades_uploaded_reviews", sa.Column("comment", sa.Text, nullable=False, server_default=""))
    op.add_column("grades_activities", sa.Column("calibrating_grades", sa.Integer, nullable=False, server_default="0"))
