import pytest

from lti_tool.core.lms_errors import LmsError
from lti_tool.core.rights import Right, Role
from lti_tool.core.roster import Access
from lti_tool.lms.moodle import people

ASSISTING = {Right.GRADE, Right.SURVEYS, Right.QUIZZES, Right.HIDDEN}


@pytest.fixture(params=["by capability", "without the function", "without the capability"])
def either_way(request, moodle):
    if request.param == "without the function":
        moodle.missing_functions.add("core_enrol_get_enrolled_users_with_capability")
    if request.param == "without the capability":
        moodle.capabilities.discard("moodle/role:review")


def test_standard_roles_get_the_same_rights_either_way(lms, course, either_way):
    (group,) = course.groups_of(course.assistant.id)
    assert lms.access(str(course.teacher.id)).rights == set(Right)
    assert lms.access(str(course.assistant.id)) == Access(ASSISTING, {str(group.id)})
    assert lms.access(str(course.students[0].id)).rights == set()
    assert lms.access("2").rights == set()
    course.enrolments[course.teacher.id].suspended = True
    assert lms.access(str(next(iter(course.users("teacher", suspended=True))).id)).rights == set()


def test_a_launch_costs_one_request(lms, course, moodle):
    lms.access(str(course.teacher.id))
    assert len(moodle.traffic.requests) == 1


def test_someone_who_marks_blind_in_moodle_may_not_grade(lms, course, moodle):
    moodle.role_capabilities["assistant"].discard("mod/workshop:viewauthornames")
    assert lms.access(str(course.assistant.id)).rights == ASSISTING - {Right.GRADE}


def test_holders_are_found_on_any_page(lms, course, moodle, monkeypatch):
    monkeypatch.setattr(people, "_HOLDERS_PAGE", 2)
    moodle.role_capabilities["blind"] = moodle.role_capabilities["assistant"] - {"mod/workshop:viewauthornames"}
    roles = {user.id: "assistant" if place % 3 else "blind" for place, user in enumerate(course.students)}
    for user_id, role in roles.items():
        course.enrolments[user_id].role = role
    for user_id in [*roles][::2]:
        assert (Right.GRADE in lms.access(str(user_id)).rights) == (roles[user_id] == "assistant")


def test_without_capabilities_a_role_has_what_the_administrator_gave_it(lms, our_course, course, moodle):
    moodle.capabilities.discard("moodle/role:review")
    tutor = course.students[0]
    course.enrolments[tutor.id].role = "tutor"
    assert lms.access(str(tutor.id)).rights == set()
    our_course.platform.role_rights = {"tutor": ["quizzes"], "teacher": []}
    assert lms.access(str(tutor.id)).rights == {Right.QUIZZES}
    assert lms.access(str(course.assistant.id)).rights == set()


def test_the_roster_has_everyone_in_one_request(lms, course, moodle):
    roster = {int(member.id): member for member in lms.roster()}
    assert len(moodle.traffic.requests) == 1
    assert set(roster) == set(course.enrolments)
    assert any(not member.active for member in roster.values())
    for user_id, enrolment in course.enrolments.items():
        member = roster[user_id]
        assert (member.name, member.active) == (enrolment.user.name, not enrolment.suspended)
        assert member.role == (Role.STUDENT if enrolment.role == "student" else Role.STAFF)
        assert member.groups == {str(group.id) for group in enrolment.groups}
        assert enrolment.user.email in member.identifiers


def test_chinese_names_have_the_family_name_first_and_others_stay(lms, course, monkeypatch):
    monkeypatch.setattr(people, "_ROSTER_PAGE", 4)
    first, other, *_, last = course.students
    first.given_name, first.family_name, last.given_name, last.family_name = "静", "陈", "雨桐", "欧阳"
    names = {int(member.id): member.name for member in lms.roster()}
    assert [names[each.id] for each in (first, last, other)] == ["陈静", "欧阳雨桐", other.name]


def test_a_long_roster_comes_in_pages(lms, course, monkeypatch):
    monkeypatch.setattr(people, "_ROSTER_PAGE", 4)
    assert [int(member.id) for member in lms.roster()] == list(course.enrolments)


def test_a_sites_own_roles_are_told_apart_by_what_they_allow(lms, course, moodle):
    users = dict(zip(["tutor", "learner", "visitor"], course.students, strict=False))
    moodle.role_capabilities |= {"tutor": {"mod/lti:manage"}, "learner": {"mod/workshop:submit"}}
    for role, user in users.items():
        course.enrolments[user.id].role = role
    roles = {int(member.id): member.role for member in lms.roster()}
    assert [roles[user.id] for user in users.values()] == [Role.STAFF, Role.STUDENT, Role.OTHER]


@pytest.mark.parametrize("capability", ["moodle/user:viewdetails", "moodle/course:enrolreview", "moodle/course:view"])
def test_a_roster_that_would_be_short_fails_by_name(lms, moodle, capability):
    moodle.capabilities.discard(capability)
    with pytest.raises(LmsError, match=f"lacks {capability} in"):
        lms.roster()


def test_a_renamed_course_is_still_checked(lms, course, moodle):
    course.title = "Something -else"
    moodle.capabilities.discard("moodle/user:viewdetails")
    with pytest.raises(LmsError, match="viewdetails"):
        lms.roster()
    moodle.capabilities.add("moodle/user:viewdetails")
    assert len(lms.roster()) == len(course.enrolments)
