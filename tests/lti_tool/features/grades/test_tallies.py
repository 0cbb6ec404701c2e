from lti_tool.core.courses import Course, people_of
from lti_tool.core.database import db
from lti_tool.features.grades import rechecks
from lti_tool.features.grades.models import Activity, Grading, Recheck
from lti_tool.features.grades.summary import summarise
from lti_tool.features.grades.tallies import tallies_of
from sample_lms.synthetic import peer_work as cases
from support.grading import Desk
from support.installation import on_both_databases
from support.sample_lms import text_of

COUNTS = ("submissions", "teacher_graded", "sent", "waiting")


def counts(course_id, user):
    """By activity, having checked that the quick count is the one that the activity's own page makes."""
    db.remove()
    grading, viewer = db.get_one(Grading, course_id), people_of(db.get_one(Course, course_id))[str(user.id)]
    found = {}
    for tally in tallies_of(grading, viewer):
        summary = summarise(grading, tally.activity, viewer)
        found[int(tally.activity.lms_id)] = {name: getattr(tally, name) for name in COUNTS}
        assert found[int(tally.activity.lms_id)] == {name: getattr(summary, name) for name in COUNTS}
    return found


@on_both_databases
def test_the_counts_follow_each_step(desk, course, essay):
    def now():
        return counts(desk.visitor.course_id, course.teacher)[essay.id]

    first = now()
    assert (first["submissions"], first["sent"]) == (len(essay.submissions), 0)
    desk.mark(course.students[cases.WITH_ONE_REVIEW], 50)
    assert (now()["teacher_graded"], now()["waiting"]) == (first["teacher_graded"] + 1, first["waiting"] - 1)
    before = len(desk.overrides())
    desk.publish()
    assert now()["sent"] == len(desk.overrides()) - before > 0
    desk.undo()
    assert now()["sent"] == 0

    student_id, activity_id = (int(path.rpartition("/")[2]) for path in (desk.work(course.students[0]), desk.path))
    db.add(Recheck(activity_id=activity_id, student_id=student_id, message="Why?"))
    db.commit()
    assert now()["waiting"] == first["waiting"]


def test_an_assistant_counts_only_their_own_groups(desk, launch, course, rubric):
    launch(course.assistant)
    whole, own = (counts(desk.visitor.course_id, user)[rubric.id] for user in (course.teacher, course.assistant))
    assert 0 < own["submissions"] < whole["submissions"]


def test_home_asks_for_marks_given_since_publishing_to_be_published(desk, course):
    def home():
        return text_of(desk.visitor.get(""))

    desk.publish()
    desk.mark(course.students[cases.WITH_ONE_REVIEW], 50)
    desk.mark(course.students[cases.WITH_NO_REVIEW], 40)
    desk.mark(course.students[0], 12)
    assert "Publish 3 new or changed grades" in home()
    desk.publish()
    assert "new or changed" not in home()


def test_a_request_for_a_recheck_reaches_only_staff_who_see_the_student(desk, launch, course, rubric):
    assistant = launch(course.assistant)
    theirs = Desk(desk.visitor, rubric)
    outsider = course.students[1]
    assert outsider.id not in Desk(assistant, rubric).grades()
    student_id, activity_id = (int(path.rpartition("/")[2]) for path in (theirs.work(outsider), theirs.path))
    db.add(Recheck(activity_id=activity_id, student_id=student_id, message="Why?"))
    rechecks.tell_teachers(db.get_one(Activity, activity_id))
    db.commit()
    assert "a request for a re-check" in text_of(desk.visitor.get(""))
    assert "a request for a re-check" not in text_of(assistant.get(""))
