"""Features that an administrator has switched off for a platform."""

import sqlalchemy as sa
from alembic import op

revision = "0023"
down_revision = "0022"


def upgrade() -> None:
    op.add_column(
        "platforms", sa.Column("features_off", sa.JSON(none_as_null=True), nullable=False, server_default="[]")
    )
