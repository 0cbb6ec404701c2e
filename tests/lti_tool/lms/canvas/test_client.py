import flask
import pytest

from lti_tool.core.lms_errors import LmsError, LmsUnavailable
from lti_tool.core.rights import Role
from lti_tool.lms.connect import needs
from sample_lms.canvas.api import SCOPES
from support.sample_canvas import school_with_large_ids


@pytest.fixture
def school():
    return school_with_large_ids(12)


def test_every_scope_is_spelled_as_a_route_of_canvas(canvas):
    assert {need.name for need in needs("canvas")} <= SCOPES


def test_the_roster_survives_small_repeating_pages_and_leaves_test_student_out(lms, canvas, course):
    canvas.most_per_page, canvas.repeats_rows, agents = 4, True, set()
    canvas.traffic.before(None, lambda call: agents.add(flask.request.user_agent.string))
    students = [(each.id, each.active) for each in lms().roster() if each.role == Role.STUDENT]
    enrolled = [(str(key), not each.suspended) for key, each in course.enrolments.items() if each.role == "student"]
    assert sorted(students) == sorted(enrolled)
    assert [agent.partition("/")[0] for agent in agents] == ["CourseLens"]


def test_both_forms_of_throttling_are_waited_out_but_not_for_ever(lms, canvas):
    canvas.throttled += [403, 429, 403]
    assert lms().roster()
    canvas.throttled += [403] * 4
    with pytest.raises(LmsUnavailable, match="limiting"):
        lms().roster()


@pytest.mark.parametrize("status", [401, 403])
def test_a_missing_permission_is_not_retried_and_ends_no_consent(look, lms, canvas, essay, status):
    canvas.denial_status = status
    for permissions in canvas.permissions.values():
        permissions.discard("manage_rubrics")
    reviews, activity = look(essay)
    with pytest.raises(LmsError, match="permissions of the teacher"):
        reviews.work(activity, lambda *_: None)
    assert canvas.traffic.count("show_rubric") == 1
    assert lms().roster()


def test_dropped_includes_are_a_set_up_fault_and_never_an_empty_class(look, lms, canvas, essay):
    canvas.api_key.allow_includes = False
    reviews, activity = look(essay)
    with pytest.raises(LmsError, match="Allow Include Parameters"):
        reviews.work(activity, lambda *_: None)
    connection = lms()
    connection.quizzes.quizzes()
    with pytest.raises(LmsError, match="Allow Include Parameters"):
        connection.quizzes.statuses(connection.roster())
