import pytest
import typer
from typer.testing import CliRunner

from lti_tool.cli.doctor import doctor
from lti_tool.core import migrations
from lti_tool.core.settings import settings
from lti_tool.lms.moodle.needs import NEEDS
from support.browser import serving
from support.installation import forget_settings


def invoke(*words):
    command = typer.Typer()
    command.command()(doctor)
    return CliRunner().invoke(command, words)


@pytest.fixture
def run(app, monkeypatch):
    """Runs the command while the tool answers at its address."""

    def run(*words, answering=app):
        with serving(answering) as port:
            monkeypatch.setattr(settings(), "url", f"http://127.0.0.1:{port}")
            return invoke(*words)

    # The fixture has made the tables already.
    monkeypatch.setattr(migrations, "upgrade", lambda: None)
    return run


def faults(result):
    return [line for line in result.output.splitlines() if line.startswith("FAULT")]


def test_a_sound_set_up_passes(run, course, launch):
    launch(course.teacher)
    result = run()
    assert (result.exit_code, faults(result)) == (0, [])
    for subject in ("Database", "Broker", "Tool address", "NRPS", "AGS", "Moodle 5.1.6", *(n.name for n in NEEDS)):
        assert subject in result.output


def test_each_missing_function_and_capability_is_named_before_any_launch(run, course, moodle):
    moodle.missing_functions |= {"mod_workshop_evaluate_submission", "core_enrol_get_enrolled_users_with_capability"}
    moodle.capabilities -= {"mod/workshop:viewreviewernames", "moodle/grade:viewhidden"}
    result = run("--course", str(course.id))
    assert result.exit_code == 1
    assert [line.split()[1] for line in faults(result)] == [
        "mod_workshop_evaluate_submission:",
        "moodle/grade:viewhidden:",
        "mod/workshop:viewreviewernames:",
    ]
    assert "warning  core_enrol_get_enrolled_users_with_capability" in result.output


def test_before_any_launch_neither_capabilities_nor_activation_are_claimed(run, moodle):
    output = run().output
    assert "warning  Capabilities: Not checked" in output
    assert "once it is activated" in output


def test_a_role_that_does_not_reach_the_course_is_one_fault(run, course, moodle):
    moodle.capabilities &= {"webservice/rest:use", "moodle/category:viewcourselist"}
    (fault,) = faults(run("--course", str(course.id)))
    assert "this course's category" in fault


@pytest.mark.parametrize("course_id", ["99999", "CS101"])
def test_a_wrong_course_is_a_fault(run, moodle, course_id):
    (fault,) = faults(run("--course", course_id))
    assert course_id in fault


def test_a_revoked_token_is_one_fault(run, moodle):
    moodle.tokens.clear()
    (fault,) = faults(run())
    assert "token. Make a new web-service token" in fault
    assert moodle.token not in fault


def test_another_program_at_the_address_and_no_lms_are_faults(run):
    def stranger(environ, start_response):
        start_response("200 OK", [])
        return [b"It works!"]

    address, platform = faults(run(answering=stranger))
    assert "COURSELENS_URL" in address
    assert "courselens platform link" in platform


def test_a_database_that_cannot_be_opened_is_a_fault(installation, monkeypatch, tmp_path):
    monkeypatch.setenv("COURSELENS_DATABASE_URL", f"sqlite:///{tmp_path}/missing/courselens.db")
    forget_settings()
    (fault,) = faults(invoke())
    assert "COURSELENS_DATABASE_URL" in fault


def test_the_needs_can_be_printed_without_an_installation():
    assert [line.split()[0] for line in invoke("--needs", "Moodle").output.splitlines()] == [n.name for n in NEEDS]


def test_surveys_that_are_not_yet_allowed_are_a_warning(run, moodle, command):
    assert "ok       Surveys" in run().output
    command("platform", "allow-surveys", 1, "--withdraw")
    (warning,) = [line for line in run().output.splitlines() if line.startswith("warning  Surveys")]
    assert "courselens platform allow-surveys 1" in warning
