from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from lti_tool.core import migrations
from lti_tool.core.database import Base, engine
from support.installation import on_both_databases


@on_both_databases
def test_the_migrations_build_exactly_the_tables_that_the_code_declares(installation):
    Base.metadata.drop_all(engine())
    migrations.upgrade()
    migrations.upgrade()
    with engine().connect() as connection:
        assert compare_metadata(MigrationContext.configure(connection), Base.metadata) == []
