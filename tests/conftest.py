import gc
import os
import secrets
from pathlib import Path

import pytest
from hypothesis import settings
from typer.testing import CliRunner

from lti_tool.cli.main import app as cli

# Tests run side by side, a core each.
os.environ.setdefault("OMP_NUM_THREADS", "1")
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
# Each test builds applications, which sets off full collections that walk every imported library.
gc.set_threshold(100_000)

pytest_plugins = [
    "support.sample_lms",
    "support.sample_canvas",
    "support.clock",
    "support.browser",
    "support.servers",
    "support.mail",
]

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.hookimpl(optionalhook=True)
def pytest_xdist_make_scheduler(config, log):
    """A file at a time, but the browser's files together, so that they start the tool once."""
    from xdist.scheduler import LoadFileScheduling

    class Scheduling(LoadFileScheduling):
        def _split_scope(self, nodeid):
            return "browser" if nodeid.startswith("tests/browser/") else super()._split_scope(nodeid)

    return Scheduling(config, log) if config.getvalue("dist") == "loadfile" else None


@pytest.fixture(scope="session", autouse=True)
def data_folder(tmp_path_factory):
    """No test touches the user's own, and the encoder is converted once."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("COURSELENS_DATA_DIR", str(tmp_path_factory.getbasetemp() / "vectors"))
        yield


@pytest.fixture(scope="session")
def shared():
    """The folder of public data sets and recorded LMS replies, which is kept beside the checkout."""
    folder = Path(__file__).resolve().parents[2] / "shared"
    if not folder.is_dir():
        pytest.skip("the reference data is not beside the checkout")
    return folder


@pytest.fixture(scope="session")
def compiled_templates(tmp_path_factory):
    from jinja2 import FileSystemBytecodeCache

    return FileSystemBytecodeCache(str(tmp_path_factory.mktemp("templates")))


@pytest.fixture
def database_url(request, tmp_path):
    """SQLite, unless the test is marked with `support.installation.on_both_databases`."""
    if getattr(request, "param", "sqlite") == "postgresql":
        return request.getfixturevalue("postgres").new_database()
    return f"sqlite:///{tmp_path}/courselens.db"


@pytest.fixture
def installation(database_url, compiled_templates, monkeypatch):
    """An empty installation. Jobs wait until the test calls `run_jobs`."""
    from lti_tool.app import models  # noqa: F401
    from support.installation import compile_once, create_tables, forget_settings, refuse_lms_calls_inside_writes

    monkeypatch.setattr("flask.Flask.jinja_options", {"bytecode_cache": compiled_templates})
    monkeypatch.setenv("COURSELENS_DATABASE_URL", database_url)
    monkeypatch.setenv("COURSELENS_BROKER_URL", "memory://")
    monkeypatch.setenv("COURSELENS_SECRET_KEY", secrets.token_hex(32))
    monkeypatch.setenv("COURSELENS_LMS_CALLS_PER_SECOND", "10000")
    monkeypatch.setenv("COURSELENS_REQUESTS_PER_MINUTE", "100000")
    monkeypatch.setenv("COURSELENS_URL", "http://localhost")
    forget_settings()
    refuse_lms_calls_inside_writes(monkeypatch)
    compile_once(monkeypatch)
    create_tables()
    yield
    forget_settings()


@pytest.fixture
def app(installation):
    from lti_tool.app.web import create_app

    app = create_app()
    app.testing = True
    return app


@pytest.fixture
def command(monkeypatch):
    """Runs `courselens` in this process, on a database that needs no migration."""
    monkeypatch.setattr("lti_tool.core.migrations.upgrade", lambda: None)
    return lambda *words: CliRunner().invoke(cli, list(map(str, words)), catch_exceptions=False, env={"COLUMNS": "200"})
