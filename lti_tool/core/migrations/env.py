"""Run by Alembic, on the connection that it is given."""

from alembic import context

from lti_tool.core.database import Base

context.configure(
    connection=context.config.attributes["connection"], target_metadata=Base.metadata, render_as_batch=True
)
with context.begin_transaction():
    context.run_migrations()
