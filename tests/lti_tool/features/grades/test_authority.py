import pytest

from sample_lms.school.records import ASSISTANT
from support.installation import run_jobs


@pytest.mark.parametrize("demoted", [True, False], ids=["demoted", "unenrolled"])
def test_a_queued_publication_stops_if_its_teacher_has_lost_the_right(desk, course, demoted):
    before = desk.overrides()
    desk.visitor.post(f"{desk.path}/publish/activity", digest=desk.digest("/publish/activity"))
    enrolment = course.enrolments.pop(course.teacher.id)
    if demoted:
        course.enrol(enrolment.user, ASSISTANT)
    run_jobs(allow_failure=True)
    assert desk.overrides() == before
    course.enrolments[enrolment.user.id] = enrolment
    assert "may no longer publish these grades" in desk.visitor.get("grades/").text
