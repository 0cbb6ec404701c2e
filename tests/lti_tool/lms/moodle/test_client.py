import json
import threading
from contextlib import ExitStack

import pytest
from werkzeug import Request, Response

from lti_tool.core.lms_errors import LmsError, LmsNotFound, LmsUnavailable, UnreadableReply
from lti_tool.core.platforms import Platform
from lti_tool.lms.moodle.client import Call, Client
from lti_tool.lms.moodle.errors import CallFailure
from support.browser import serving

TOKEN = "0123secret"


@pytest.fixture
def answering():
    """A client for a site that gives one fixed answer."""
    with ExitStack() as stack:

        def start(body, status=200, headers=None):
            text = body if isinstance(body, str | bytes) else json.dumps(body)
            site = Request.application(lambda request: (request.get_data(), Response(text, status, headers))[1])
            port = stack.enter_context(serving(site))
            return Client(Platform(site_url=f"http://127.0.0.1:{port}", api_token=TOKEN), retries=0)

        yield start


def assessments(submission_id):
    return Call("mod_workshop_get_submission_assessments", {"submissionid": submission_id})


def test_a_batch_goes_on_after_an_error_in_the_middle(our_course, moodle, essay):
    ids = [submission.id for submission in essay.submissions[:5]]
    moodle.traffic.calls.clear()
    first, gone, *rest = Client(our_course.platform).attempt([*map(assessments, [ids[0], 99999, *ids[1:]])], size=4)
    assert gone.gone
    assert [reply["assessments"][0]["submissionid"] for reply in (first, *rest)] == ids
    assert len(moodle.traffic.requests) == 3


def test_reading_ahead_overlaps_requests_and_keeps_their_order(our_course, moodle, essay):
    ids = [submission.id for submission in essay.submissions[:8]]
    together = threading.Barrier(3, timeout=20)

    def wait_for_the_others(call):
        together.wait()

    replies = Client(our_course.platform).attempt([*map(assessments, [*ids[:3], 99999, *ids[4:]])], size=2, ahead=2)
    found = [next(replies), next(replies)]
    moodle.traffic.before(None, wait_for_the_others, times=3)
    found += replies
    assert not together.broken
    assert found.pop(3).gone
    assert [reply["assessments"][0]["submissionid"] for reply in found] == ids[:3] + ids[4:]


def test_by_default_nothing_is_sent_before_it_is_wanted(our_course, moodle, essay):
    replies = Client(our_course.platform).attempt([assessments(each.id) for each in essay.submissions], size=1)
    moodle.traffic.calls.clear()
    next(replies), next(replies)
    assert len(moodle.traffic.requests) == 2


def test_a_busy_moodle_is_tried_again(our_course, moodle):
    moodle.traffic.before(None, lambda call: ("busy", 503), times=1)
    assert Client(our_course.platform).site_info()["release"].startswith("5.1")


def test_a_site_without_a_token_says_so():
    with pytest.raises(LmsError, match="no web-service token"):
        Client(Platform(site_url="https://moodle.example.edu")).site_info()


@pytest.mark.parametrize(
    ("answer", "kind", "words"),
    [
        (("", 403), LmsError, "web services are off"),
        (("", 303, {"Location": "/login/index.php"}), LmsError, "redirect"),
        (("<html><form>Log in</form></html>",), UnreadableReply, "login page"),
        (("<b>Warning</b>: Undefined index {}",), UnreadableReply, "display errors"),
        (("<script>use('moodle-core-maintenancemodetimer')</script>Log in",), UnreadableReply, "registered address"),
        (("<h1>The site is undergoing maintenance</h1>",), LmsUnavailable, "maintenance"),
        (({"exception": "e", "errorcode": "sitemaintenance"},), LmsUnavailable, "maintenance"),
        (({"exception": "e", "errorcode": "dbconnectionfailed"},), LmsUnavailable, "could not finish"),
        (("Fatal error", 500), LmsUnavailable, "HTTP 500"),
        (({"exception": "TypeError", "message": "<b>Argument</b> 1"},), LmsError, "Argument 1"),
        (({"exception": "e", "errorcode": "sitepolicynotagreed"},), LmsError, "site policy"),
        (({"responses": []},), LmsUnavailable, "none of the calls"),
    ],
)
def test_what_is_not_data_becomes_advice(answering, answer, kind, words):
    with pytest.raises(LmsError, match=words) as raised:
        list(answering(*answer).attempt([assessments(1)]))
    assert type(raised.value) is kind
    assert TOKEN not in str(raised.value)


@pytest.mark.parametrize(
    ("name", "kind", "words"),
    [
        ("core_webservice_get_site_info.error-invalidtoken", LmsError, "new web-service token"),
        ("v4.5.core_webservice_get_site_info.error-invalidtoken", LmsError, "new web-service token"),
        ("core_webservice_get_site_info.error-expired-token", LmsError, "token has expired"),
        ("core_user_get_users_by_field.error-function-not-in-service", LmsError, "add it to the CourseLens service"),
        ("mod_workshop_get_submissions.error-missing-record", LmsNotFound, "deleted"),
        ("v4.5.mod_workshop_get_submissions.error-missing-record", LmsNotFound, "deleted"),
    ],
)
def test_recorded_errors_say_what_to_fix(answering, shared, name, kind, words):
    recorded = json.loads((shared / "platforms/moodle-replies" / f"{name}.json").read_text())
    with pytest.raises(kind, match=words):
        answering(recorded["body"]).site_info()


def test_a_php_error_in_a_batch_has_no_code():
    assert "Call to a member" in str(CallFailure.of("f", {"message": "Call to a member function"}).error())


NAMED = {"Content-Disposition": 'attachment; filename="data.json"'}


def test_a_file_that_looks_like_an_error_is_still_a_file(answering):
    client = answering(b'{"errorcode": "invalidtoken"}', 200, NAMED)
    assert client.download(f"{client.site_url}/file", 100) == b'{"errorcode": "invalidtoken"}'


def test_a_file_over_the_limit_is_not_read(answering):
    client = answering(b"x" * 101, 200, NAMED)
    assert client.download(f"{client.site_url}/file", 100) is None


@pytest.mark.parametrize(
    ("answer", "words"),
    [
        (({"error": "Invalid token", "errorcode": "invalidtoken"},), "new web-service token"),
        (({"error": "Access control exception", "errorcode": "accessexception"},), "Can download files"),
        (({"error": "Sorry", "errorcode": "filenotfound"}, 404), "deleted"),
        (("<html>Log in</html>",), "login page"),
    ],
)
def test_an_error_is_never_taken_for_a_file(answering, answer, words):
    client = answering(*answer)
    with pytest.raises(LmsError, match=words):
        client.download(f"{client.site_url}/file", 100)


def test_the_token_goes_to_no_other_site(answering):
    ours, other = answering(b"", 200, NAMED), answering(b"", 200, NAMED)
    with pytest.raises(LmsError, match="not its registered address"):
        ours.download(f"{other.site_url}/file", 100)
