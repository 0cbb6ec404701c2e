from lti_tool.courses import Course, people_of
from lti_tool.database import db
from lti_tool.demo.synthetic import peer_work as cases
from lti_tool.grades.summary import summarise
from lti_tool.grades.tables import Grading, Recheck
from lti_tool.grades.tallies import tallies_of
from support.installation import on_both_databases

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
