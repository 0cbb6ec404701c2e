import errno
import hashlib
import os
import re
import shutil
import sqlite3
import stat
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy import text
from typer.testing import CliRunner

from engines.errors import UserError
from lti_tool.cli.main import app as cli
from lti_tool.core import migrations
from lti_tool.core.courses import Person
from lti_tool.core.database import Base, db, engine
from lti_tool.privacy.courses import expire_due
from support.installation import add_course, forget_settings, on_both_databases

SCRIPTS = Path(migrations.__file__).parent
REBUILD = "with op.batch_alter_table('courses', recreate='always') as t: t.add_column(sa.Column('extra', sa.Text()))"


@pytest.fixture
def old_database(installation, monkeypatch, tmp_path):
    """Built by the real migrations, with one person in one course. Returns its file, if it is SQLite."""
    monkeypatch.setenv("COURSELENS_DATA_DIR", str(tmp_path / "data"))
    forget_settings()
    Base.metadata.drop_all(engine())
    migrations.upgrade()
    db.add(Person(course_id=add_course().id, lms_id="7", name="Ada"))
    db.commit()
    return engine().url.database


@pytest.fixture
def add_migration(monkeypatch, tmp_path):
    """Adds a migration with these statements after the last, as a later release would."""
    folder = shutil.copytree(SCRIPTS, tmp_path / "migrations")
    monkeypatch.setattr(migrations, "_SCRIPTS", folder)

    def add(*statements):
        last = ScriptDirectory(str(folder)).get_current_head()
        revision = f"{int(last) + 1:04}"
        head = f"import sqlalchemy as sa\nfrom alembic import op\nrevision, down_revision = {revision!r}, {last!r}\n"
        (folder / "versions" / f"{revision}.py").write_text("\n    ".join([f"{head}def upgrade():", *statements]))

    return add


@pytest.fixture
def copies(tmp_path):
    return lambda: list(tmp_path.glob("courselens.db.*"))


def contents(file):
    with closing(sqlite3.connect(file)) as connection:
        return list(connection.iterdump())


def query(sql):
    with engine().connect() as connection:
        return connection.execute(text(sql)).all()


@on_both_databases
def test_the_migrations_build_exactly_the_tables_that_the_code_declares(installation):
    Base.metadata.drop_all(engine())
    migrations.upgrade()
    migrations.upgrade()
    with engine().connect() as connection:
        assert compare_metadata(MigrationContext.configure(connection), Base.metadata) == []


def test_the_migrations_keep_the_numbers_of_deleted_rows_from_being_used_again(old_database):
    """Rebuilding a table loses AUTOINCREMENT unless the migration asks for it, and Alembic does not compare it."""
    built = query("SELECT name FROM sqlite_master WHERE sql LIKE '%AUTOINCREMENT%'")
    declared = [name for name, table in Base.metadata.tables.items() if table.kwargs.get("sqlite_autoincrement")]
    assert sorted(name for (name,) in built) == sorted(declared)


def test_a_released_migration_is_never_edited():
    released = (SCRIPTS / "versions" / "0001_first_schema.py").read_text()
    assert hashlib.sha256(released.encode()).hexdigest() == (
        "147c8d79ec4beb36336be82320e1e899a625292521722f72e4fb85d872690117"
    )


def test_no_migration_imports_code_that_can_change():
    for script in (SCRIPTS / "versions").glob("*.py"):
        assert not re.findall(r"^\s*(?:from|import) (?:lti_tool|engines|\.).*", script.read_text(), re.M), script.name


def test_a_copy_is_made_only_when_a_migration_is_due(old_database, copies):
    migrations.upgrade()
    assert copies() == []


def test_the_copy_is_private_and_holds_what_was_still_in_the_log(old_database, add_migration, copies):
    assert Path(f"{old_database}-wal").stat().st_size > 0
    before = contents(old_database)
    add_migration(REBUILD)
    migrations.upgrade()
    (copy,) = copies()
    assert stat.S_IMODE(copy.stat().st_mode) == 0o600
    assert contents(copy) == before != contents(old_database)


def test_a_later_copy_replaces_an_earlier_one(old_database, add_migration, copies):
    add_migration(REBUILD)
    migrations.upgrade()
    before = contents(old_database)
    add_migration("op.add_column('people', sa.Column('nickname', sa.Text()))")
    migrations.upgrade()
    assert [contents(copy) for copy in copies()] == [before]


def test_without_room_for_the_copy_nothing_is_migrated(old_database, add_migration, copies, monkeypatch):
    def full(*paths):
        raise OSError(errno.ENOSPC, "No space left on device")

    before = contents(old_database)
    add_migration(REBUILD)
    monkeypatch.setattr(Path, "replace", full)
    with pytest.raises(UserError, match=r"not upgraded.*No space left on device"):
        migrations.upgrade()
    assert (contents(old_database), copies()) == (before, [])


@pytest.mark.parametrize("words", ["privacy erase 1 7 --yes", "privacy erase-course 1 --yes", "rotate-secret"])
def test_what_must_leave_the_disk_takes_the_copy_with_it(old_database, add_migration, copies, words):
    add_migration(REBUILD)
    migrations.upgrade()
    assert copies()
    assert CliRunner().invoke(cli, words).exit_code == 0
    assert copies() == []


@pytest.mark.parametrize(("days", "left"), [(13, 1), (15, 0)])
def test_the_copy_expires(old_database, add_migration, copies, days, left):
    add_migration(REBUILD)
    migrations.upgrade()
    made = time.time() - days * 86_400
    os.utime(copies()[0], (made, made))
    expire_due([])
    assert len(copies()) == left


def test_rebuilding_a_table_keeps_the_rows_that_refer_to_it(old_database, add_migration):
    add_migration(REBUILD)
    migrations.upgrade()
    assert query("SELECT name FROM people") == [("Ada",)]
    # And the keys are enforced again afterwards.
    db.execute(text("DELETE FROM courses"))
    db.commit()
    assert query("SELECT name FROM people") == []


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ("op.execute('SELECT * FROM nowhere')", "no such table: nowhere"),
        ("raise KeyError('Ada')", "failed with KeyError."),
        ("op.execute('DELETE FROM courses')", "refer to missing ones"),
    ],
)
def test_a_failed_migration_leaves_sqlite_as_it_was(old_database, add_migration, copies, fault, cause):
    before = contents(old_database)
    add_migration("op.create_table('extra', sa.Column('id', sa.Integer()))", REBUILD)
    add_migration("op.execute(\"UPDATE people SET name = ''\")", fault)
    with pytest.raises(UserError, match="It is as it was") as refusal:
        migrations.upgrade()
    assert cause in str(refusal.value)
    assert (contents(old_database), copies()) == (before, [])


@pytest.mark.parametrize("database_url", ["postgresql"], indirect=True)
def test_a_failed_migration_leaves_postgresql_as_it_was(old_database, add_migration):
    revision = query("SELECT * FROM alembic_version")
    add_migration("op.drop_column('people', 'name')")
    add_migration("op.execute('SELECT * FROM nowhere')")
    with pytest.raises(UserError, match=r'"nowhere" does not exist\. It is as it was'):
        migrations.upgrade()
    assert (query("SELECT name FROM people"), query("SELECT * FROM alembic_version")) == ([("Ada",)], revision)


def test_processes_that_start_together_migrate_once(old_database, add_migration, copies):
    before = contents(old_database)
    add_migration("op.execute(\"UPDATE people SET name = name || '!'\")")
    with ThreadPoolExecutor(3) as pool:
        for started in [pool.submit(migrations.upgrade) for _ in range(3)]:
            started.result()
    assert query("SELECT name FROM people") == [("Ada!",)]
    assert [contents(copy) for copy in copies()] == [before]


@on_both_databases
def test_a_database_from_a_newer_release_is_refused(old_database, copies):
    db.execute(text("UPDATE alembic_version SET version_num = '9999'"))
    db.commit()
    with pytest.raises(UserError, match="written by a newer CourseLens: its schema is 9999"):
        migrations.upgrade()
    assert copies() == []


def test_an_old_sqlite_is_refused(installation, monkeypatch):
    forget_settings()
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 34, 1))
    monkeypatch.setattr(sqlite3, "sqlite_version", "3.34.1")
    with pytest.raises(UserError, match=r"SQLite 3\.34\.1, and CourseLens needs 3\.35"):
        migrations.upgrade()
