import json
import logging
import shutil
import signal
import subprocess
import sys
import time
from functools import partial

import pytest
from sqlalchemy import select

from engines.errors import UserError
from lti_tool.app.processes import lock_data_folder
from lti_tool.core import migrations, rate_limits, vault
from lti_tool.core.database import Base, db, engine
from lti_tool.core.installation import permanent_key
from lti_tool.core.logs import JsonLines
from lti_tool.core.platforms import Platform
from lti_tool.core.settings import settings
from lti_tool.jobs.models import Job
from sample_lms.server import free_port, listen
from support.grading import Desk, last_deliveries
from support.installation import add_course, forget_settings, run_jobs


@pytest.fixture
def change(monkeypatch):
    def change(**values):
        for name, value in values.items():
            monkeypatch.setenv(f"COURSELENS_{name.upper()}", str(value))
        forget_settings()

    return change


def test_readiness_names_what_is_missing_while_health_stays_good(app, change):
    client = app.test_client()
    assert client.get("/readyz").json == {"faults": ["the database has not been migrated"]}
    Base.metadata.drop_all(engine())
    migrations.upgrade()
    assert client.get("/readyz").status_code == 200

    nowhere = f"127.0.0.1:{free_port()}"
    change(database_url=f"postgresql://{nowhere}/none", broker_url=f"redis://{nowhere}")
    response = client.get("/readyz")
    assert (response.status_code, len(response.json["faults"])) == (503, 2)
    assert client.get("/healthz").status_code == 200


def test_a_full_disk_is_named_by_readiness_health_and_doctor(app, command, monkeypatch):
    usage = shutil.disk_usage("/")._replace(free=4096)
    monkeypatch.setattr(shutil, "disk_usage", lambda folder: usage)
    monkeypatch.setattr("lti_tool.cli.doctor.fetch_keys", lambda url: {})
    monkeypatch.setattr(migrations, "is_current", lambda connection: True)
    response = app.test_client().get("/readyz")
    assert (response.status_code, response.json) == (503, {"faults": ["the disk is full"]})
    with pytest.raises(UserError, match="the disk is full"):
        command("health")
    assert "FAULT    Disk space" in command("doctor").output


def test_killing_the_tool_ends_its_processes_and_theirs():
    script = "import os, time; from lti_tool.app.processes import started\n"
    script += "with started([['sh', '-c', 'sleep 100 & echo up >&2; wait']], os.environ): time.sleep(100)"
    with subprocess.Popen([sys.executable, "-c", script], stderr=subprocess.PIPE) as tool:
        assert tool.stderr.readline() == b"up\n"
        tool.kill()
        # The pipe closes only when the last process that holds it has gone.
        tool.communicate(timeout=20)


def test_metrics_need_their_token(app, launch, course, change):
    launch(course.teacher)
    client, token = app.test_client(), "a-long-enough-token"
    assert client.get("/metrics", headers={"Authorization": "Bearer "}).status_code == 404
    change(metrics_token=token)
    assert client.get("/metrics", headers={"Authorization": "Bearer another"}).status_code == 404
    text = client.get("/metrics", headers={"Authorization": f"Bearer {token}"}).text
    assert 'courselens_jobs{kind="grades.pull",queue="lms",state="queued"} 1.0' in text


def test_logs_hold_no_name_search_or_token(launch, course, essay, moodle, caplog):
    caplog.set_level(logging.INFO)
    student = course.students[0]
    Desk(launch(course.teacher), essay).text(q=student.name)
    try:
        raise KeyError(student.name)
    except KeyError:
        logging.getLogger("a.library").exception("Could not read %s", moodle.token)

    lines = [JsonLines().format(record) for record in caplog.records]
    assert not any(secret in line for line in lines for secret in (student.family_name, moodle.token, "eyJ"))
    parsed = [json.loads(line) for line in lines]
    assert {"grades.activity", "grades.pull"} <= {line.get("route") or line.get("kind") for line in parsed}
    assert parsed[-1]["error"] == "KeyError"


def test_too_many_requests_are_refused_to_that_person_only(launch, course, change, monkeypatch):
    teacher, assistant = launch(course.teacher), launch(course.assistant)
    monkeypatch.setattr(rate_limits, "_requests", rate_limits.FixedWindow(60))
    change(requests_per_minute=2)
    assert [teacher.get("grades/").status_code for _ in range(3)] == [200, 200, 429]
    assert assistant.get("grades/").status_code == 200


def test_an_upload_over_the_limit_is_refused_unread(launch, course):
    teacher = launch(course.teacher)
    size = {"CONTENT_LENGTH": str(101 * 2**20)}
    response = teacher.client.post(f"{teacher.home}grades/pull", data={"a": "b"}, environ_overrides=size)
    assert (response.status_code, "100 MB" in response.text) == (413, True)


@pytest.mark.parametrize("broker", ["up", "down"])
def test_each_lms_gets_a_bounded_rate_of_calls(installation, redis, change, broker, monkeypatch):
    monkeypatch.setattr(rate_limits, "_calls", rate_limits.FixedWindow(1))
    change(lms_calls_per_second=3, broker_url=redis.url if broker == "up" else f"redis://127.0.0.1:{free_port()}")
    started = time.monotonic()
    for _ in range(4):
        rate_limits.wait_for_turn(f"http://{broker}.example.edu")
    assert time.monotonic() - started >= 0.9


def test_a_failed_publish_is_listed_and_a_retry_finishes_it(launch, course, essay, moodle, command):
    desk = Desk(launch(course.teacher), essay)
    moodle.missing_functions.add("mod_workshop_evaluate_submission")
    desk.publish(allow_failure=True)
    assert "grades.send" in command("jobs").output
    assert course.code in command("courses").output
    with pytest.raises(UserError, match="not among the failures"):
        command("jobs", "--retry", 1)

    moodle.missing_functions.clear()
    command("jobs", "--retry", db.scalar(select(Job.id).filter_by(state="failed")))
    run_jobs()
    assert {each.outcome for each in last_deliveries().values()} == {"sent"}
    assert "grades.send" not in command("jobs").output


def test_a_new_secret_keeps_tokens_and_stored_hashes(installation, command, change, tmp_path):
    change(secret_key="", data_dir=tmp_path)
    add_course().platform.api_token = "the-token"
    old_secret, key = vault.secret(), permanent_key("answers")
    db.commit()
    command("rotate-secret")
    forget_settings()

    assert vault.secret() != old_secret
    assert (db.scalar(select(Platform.api_token)), permanent_key("answers")) == ("the-token", key)


@pytest.mark.parametrize("word", ["serve", "rotate-secret"])
def test_a_running_tool_keeps_its_broker_and_its_secret(installation, command, change, tmp_path, word, monkeypatch):
    monkeypatch.setattr("signal.signal", lambda number, handler: None)
    change(secret_key="", broker_url="", data_dir=tmp_path)
    secret = vault.secret()
    (tmp_path / "broker.db").write_text("waiting jobs")
    with lock_data_folder(), pytest.raises(UserError, match="already running"):
        command(word)
    assert ((tmp_path / "broker.db").read_text(), vault.secret_file().read_bytes()) == ("waiting jobs", secret)


def test_serve_names_a_taken_port_and_an_insecure_address(installation, command, change, monkeypatch):
    monkeypatch.setattr("signal.signal", lambda number, handler: None)
    with listen() as taken, pytest.raises(UserError, match="already in use"):
        command("serve", "--port", taken.getsockname()[1])
    change(url="http://courselens.example.edu")
    with pytest.raises(UserError, match="must start with https"):
        command("serve")


@pytest.mark.parametrize(
    ("name", "value", "words"),
    [
        ("url", "https://example.edu/courselens", "COURSELENS_URL: Give an address such as .* with no path"),
        ("database_url", "mysql://me:hush@127.0.0.1/x", "COURSELENS_DATABASE_URL: Give an address such as postgresql"),
        ("smtp_url", "mail.example.edu", "COURSELENS_SMTP_URL: Give an address such as smtp"),
        ("data_dir", f"{__file__}/data", "Check COURSELENS_DATA_DIR"),
    ],
)
def test_a_wrong_setting_is_named(installation, change, name, value, words):
    change(**{name: value})
    with pytest.raises(UserError, match=words) as raised:
        settings().data_file("any")
    assert "hush" not in str(raised.value)


def test_a_database_that_is_down_gets_a_sentence(installation, change):
    change(database_url=f"postgresql://me:hush@127.0.0.1:{free_port()}/none")
    with pytest.raises(UserError, match="Check COURSELENS_DATABASE_URL") as raised:
        migrations.upgrade()
    assert "hush" not in str(raised.value)


def test_an_empty_installation_says_so(installation, command):
    assert "No job" in command("jobs", "--retry-all").output
    assert "Nobody has opened" in command("courses").output
    assert command("privacy", "erase-course", 2**64).exit_code == 2


def test_a_clock_that_is_ending_takes_no_notice_of_a_second_stop(command, monkeypatch):
    monkeypatch.setattr("lti_tool.cli.serve.run_beat", sys.exit)
    before = signal.signal(signal.SIGTERM, lambda number, frame: pytest.fail("It was stopped twice."))
    try:
        assert command("beat").exit_code == 0
        signal.raise_signal(signal.SIGTERM)
    finally:
        signal.signal(signal.SIGTERM, before)


@pytest.mark.parametrize(("prefix", "said"), [([], ""), (["nohup"], "survived\n")])
def test_a_hang_up_stops_the_tool_unless_it_runs_under_nohup(prefix, said):
    script = "import signal; from lti_tool.app.processes import until_stopped\nwith until_stopped():\n"
    script += "    signal.raise_signal(signal.SIGHUP); print('survived')"
    reset = partial(signal.signal, signal.SIGHUP, signal.SIG_DFL)
    done = subprocess.run([*prefix, sys.executable, "-c", script], capture_output=True, text=True, preexec_fn=reset)
    assert (done.returncode, done.stdout) == (0, said)
