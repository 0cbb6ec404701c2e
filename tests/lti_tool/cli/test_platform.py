from xml.etree import ElementTree

import pytest
from sqlalchemy import select, text
from typer.testing import CliRunner

from lti_tool.cli.platform import app
from lti_tool.core import migrations
from lti_tool.core.courses import Course
from lti_tool.core.database import db
from lti_tool.core.platforms import Platform
from lti_tool.lms.moodle.needs import CAPABILITIES
from lti_tool.lti import tool_keys
from lti_tool.lti.dynamic_registration import open_invitation

SITE = "https://lms.example.edu/moodle"


@pytest.fixture
def run(installation, monkeypatch):
    # The fixture has made the tables already.
    monkeypatch.setattr(migrations, "upgrade", lambda: None)

    def run(*words, typed=None):
        result = CliRunner().invoke(app, words, input=typed)
        db.remove()
        return result

    return run


@pytest.fixture
def platform(run):
    assert "is platform 1" in run("add", "Moodle", f"{SITE}/", "--client-id", "abc", "--deployment-id", "3").output
    return lambda: db.get(Platform, 1)


def test_link_prints_nothing_but_the_link(run):
    (link,) = run("link", SITE).output.splitlines()
    assert open_invitation(link.removeprefix("http://localhost/lti/register/")).site_url == SITE


def test_details_gives_the_addresses(run):
    assert "Initiate login URL: http://localhost/lti/login" in run("details").output


def test_add_knows_moodles_endpoints_and_takes_others(run, platform):
    assert (platform().issuer, platform().token_url) == (SITE, f"{SITE}/mod/lti/token.php")
    run("add", "canvas", "https://canvas.example.edu", "--client-id", "1", "--issuer", "https://canvas.example.edu")
    assert db.get(Platform, 2).issuer == "https://canvas.example.edu"
    assert "already registered" in str(run("add", "moodle", SITE, "--client-id", "abc").exception)


def test_the_token_comes_from_standard_input_and_is_never_shown(run, platform):
    assert "token: not set" in run("list").output
    assert "one word" in str(run("token", "1", typed="\n").exception)
    shown = run("token", "1", typed="s3cret\n").output + run("list").output
    assert platform().api_token == "s3cret"
    assert "token: set" in shown
    assert "s3cret" not in shown + db.scalar(text("SELECT api_token FROM platforms"))


def test_aliases_join_the_addresses_that_are_trusted(run, platform):
    run("alias", "1", "https://Learn.example.edu/")
    assert platform().origins == ["https://lms.example.edu", "https://learn.example.edu"]


def test_roles_are_mapped_one_at_a_time(run, platform):
    run("role", "1", "tutor", "grade", "all-groups")
    run("role", "1", "teacher")
    assert run("role", "1", "tutor", "everything").exit_code == 2
    assert platform().role_rights == {"tutor": ["all-groups", "grade"], "teacher": []}
    assert "Role tutor: all-groups, grade" in run("list").output


def test_remove_asks_first_and_takes_the_courses_along(run, platform):
    db.add(Course(platform_id=1, context_id="7", lms_id="7", title="Programming"))
    db.commit()
    run("remove", "1", typed="n\n")
    assert "Courses: 1" in run("list").output
    run("remove", "1", "--yes")
    assert db.scalar(select(Course)) is None
    assert "No LMS is connected" in run("list").output
    assert "no platform 1" in str(run("remove", "1").exception)


def test_rotate_key_publishes_a_second_key(run):
    run("rotate-key")
    assert len(tool_keys.public_keys()["keys"]) == 2


def test_a_canvas_api_key_is_stored_encrypted_and_not_confused_with_the_lti_key(run):
    run("add", "canvas", "https://canvas.example.edu", "--client-id", "41")
    assert "differs from the LTI key" in str(run("api-key", "1", "41", typed="hush\n").exception)
    assert "platform api-key" in str(run("token", "1", typed="hush\n").exception)
    assert run("api-key", "1", "42", typed="hush\n").exit_code == 0
    assert (db.get(Platform, 1).api_client_id, db.get(Platform, 1).api_token) == ("42", "hush")
    assert "hush" not in db.scalar(text("SELECT api_token FROM platforms"))


@pytest.mark.parametrize(
    ("kind", "copied", "site"),
    [
        ("moodle", f"{SITE}/login/index.php?lang=en", SITE),
        ("moodle", f"{SITE}/my/", SITE),
        ("moodle", f"{SITE}/course/view.php?id=2", SITE),
        ("moodle", "https://example.edu/courses/index.php", "https://example.edu/courses"),
        ("canvas", "https://canvas.example.edu/courses/12", "https://canvas.example.edu"),
    ],
)
def test_an_address_copied_from_the_browser_gives_the_site(run, kind, copied, site):
    run("add", kind, copied, "--client-id", "1")
    assert db.get(Platform, 1).site_url == site


def test_the_role_preset_allows_exactly_what_the_doctor_checks(run):
    role = ElementTree.fromstring(run("moodle-role").output)
    assert [(each.tag, each.text) for each in role.find("permissions")] == [("allow", name) for name in CAPABILITIES]
    assert [level.text for level in role.find("contextlevels")] == ["system", "coursecat"]
