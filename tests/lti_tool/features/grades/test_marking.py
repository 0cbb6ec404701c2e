import pytest
from sqlalchemy import select, update

from engines.grades.records import ExpectedError
from lti_tool.core.database import Base, db
from lti_tool.features.grades.models import Activity, Entry, Grading, StoredReview
from sample_lms.school.peer_work import Phase
from support.grading import Desk
from support.installation import run_jobs
from support.sample_lms import document, text_of
from support.undo import undo_of


def others(desk, student):
    return {key: row["grade"] for key, row in desk.grades().items() if key != student.id}


def test_the_screen_shows_the_work_as_text_and_stores_none_of_it(desk, course, essay):
    student = course.students[0]
    essay.submission_of(
        student.id
    ).text = "<p>Zebra &lt;b&gt;one</p><script>x()</script><pre>if a:\n    b</pre><img src=x onerror=y><p>End</p>"
    desk.refresh()
    page = document(desk.visitor.get(desk.path + desk.work(student)))
    (work,) = page.find_class("work")
    assert work.text == "Zebra <b>one\n\nif a:\n    b\n\n[picture]\nEnd"
    assert not len(work)
    assert not any("Zebra" in str(db.execute(select(table)).all()) for table in Base.metadata.sorted_tables)


def test_without_the_work_the_screen_links_to_it_and_still_marks(desk, course, moodle):
    moodle.missing_functions.add("mod_workshop_get_submissions")
    assert "can't be shown here" in desk.text(desk.work(course.students[0]))
    assert desk.form(course.students[0], "mark") is not None


def test_nothing_anchors_the_teacher_until_they_ask_or_have_marked(desk, course):
    work = desk.work(course.students[0])
    assert "out of 80" not in desk.text(work) and "Leave it out" not in desk.text(work)
    assert "peer reviews average" in desk.text(work, peers="yes")
    desk.mark(course.students[0], 60)
    assert "Leave it out" in desk.text(work)


@pytest.mark.parametrize("kind", ["essay", "rubric"])
def test_the_rubric_adds_up_as_the_lms_adds_it(launch, course, request, kind):
    assignment, student = request.getfixturevalue(kind), course.students[0]
    desk, review = Desk(launch(course.teacher), assignment), assignment.submission_of(student.id).reviews[0]
    points = {f"criterion-{number}": score for number, score in enumerate(review.scores, 1)}
    assert all(each.description in desk.text(desk.work(student)) for each in assignment.criteria)

    assert "Give points for" in text_of(desk.submit(student, "mark", **points | {"criterion-1": ""}))
    assert "must be a number" in text_of(desk.submit(student, "mark", **points | {"criterion-1": 999}))
    desk.submit(student, "mark", **points)
    expected = assignment.percent(review) * assignment.max_points / 100
    assert float(desk.grades()[student.id]["grade"]) == pytest.approx(expected, abs=0.005)
    assert float(desk.form(student, "mark").fields["criterion-1"]) == review.scores[0]


def test_a_comment_waits_for_the_grade_that_it_belongs_to(desk, launch, course, essay):
    student = course.students[0]

    def seen():
        visitor = launch(student)
        run_jobs()
        return visitor.get("grades/mine").text

    desk.submit(student, "mark", points=61, comment="Clear.\r\nCite <more>.")
    desk.mark(student, 62)
    desk.publish()
    assert "Clear." not in seen()
    essay.switch_phase(course, Phase.CLOSED)
    desk.refresh()
    assert "Clear.\nCite &lt;more&gt;." in seen()
    desk.submit(student, "mark", points=50, comment="Down to 50.")
    assert "Down to 50." not in seen()


def test_undo_brings_back_the_earlier_mark_and_comment(desk, course):
    student = course.students[0]
    desk.submit(student, "mark", points=61, comment="First")
    undo_of(desk.visitor, desk.submit(student, "mark", points=40, comment="Second"))()
    stale = undo_of(desk.visitor, desk.post(f"{desk.work(student)}/unmark"))
    assert "is marked 61 out of 80" in stale()
    assert desk.form(student, "mark").fields["comment"] == "First"
    assert "changed in the meantime" in stale()
    assert desk.post(f"{desk.work(student)}/restore", before='{"marker_id": 1}', signature="é").status_code == 400


def test_undoing_a_typo_keeps_the_comment_as_a_draft_that_only_the_marking_screen_sends(desk, course):
    student = course.students[0]
    undo_of(desk.visitor, desk.submit(student, "mark", points=6.1, comment="A long comment"))()
    fields = desk.form(student, "mark").fields
    assert (fields["points"], fields["comment"]) == ("", "A long comment")
    desk.mark(student, 61)
    assert not desk.form(student, "mark").fields["comment"]


def test_leaving_a_review_out_can_be_undone(desk, course, essay):
    student, before = course.students[0], desk.grades()
    review = db.scalar(select(StoredReview.id).filter_by(lms_id=str(essay.submission_of(student.id).reviews[0].id)))
    undo_of(desk.visitor, desk.post(f"{desk.work(student)}/reviews/{review}", excluded="yes"))()
    run_jobs()
    assert desk.grades() == before


def test_an_odd_mark_is_queried_and_moves_the_class_only_once_confirmed(desk, course):
    student = course.students[0]
    desk.mark(student, 6.1, stands_only="yes")
    before = others(desk, student)
    desk.mark(student, 6.1)
    assert others(desk, student) == before
    for page in ("", desk.work(student), desk.work(course.students[1])):
        assert f"Did you mean 6.1 out of 80 for {student.name}?" in desk.text(page)
    assert "far from the reviews" in desk.text(show="waiting")

    desk.post(f"{desk.work(student)}/confirm", calibrates="yes")
    assert others(desk, student) != before
    assert "Did you mean" not in desk.text() and "Your grades lower the others by" in desk.text()

    desk.mark(student, 5)
    assert "Did you mean 5" in desk.text()
    desk.post(f"{desk.work(student)}/confirm", calibrates="no")
    assert "Did you mean" not in desk.text() and others(desk, student) == before


@pytest.mark.parametrize(("answer", "calibrates"), [("yes", 1), ("no", 0)])
def test_an_odd_assessment_in_the_lms_is_queried_too(desk, course, essay, answer, calibrates):
    work, review = next((s, r) for s in essay.submissions for r in s.reviews if r.reviewer_id == course.teacher.id)
    review.scores = [0] * len(essay.criteria)
    desk.refresh()
    assert "Did you mean 0" in desk.text()
    before = db.scalar(select(Grading.teacher_grades))
    author = next(each for each in course.students if each.id == work.author_id)
    desk.post(f"{desk.work(author)}/confirm", calibrates=answer)
    assert "Did you mean" not in desk.text()
    assert db.scalar(select(Grading.teacher_grades)) == before + calibrates


def test_split_reviews_are_something_to_look_at_until_accepted(desk, course, essay):
    student = course.students[0]
    peers = [each for each in essay.submission_of(student.id).reviews if each.reviewer_id != student.id]
    for number, review in enumerate(peers):
        review.scores = [each.maximum * (1 if number else 0.2) for each in essay.criteria]
    desk.refresh()
    assert "The reviews are far apart" in desk.text(show="waiting", q=student.name)
    desk.mark(student, 60, stands_only="yes")
    assert "The reviews are far apart" not in desk.text(show="waiting", q=student.name)


@pytest.mark.parametrize("class_size", [30])
def test_the_queue_holds_still_and_save_and_next_walks_it(desk):
    def queue():
        return document(desk.visitor.get(desk.path)).xpath("//section[@aria-labelledby='next']//li//a/@href")

    first = queue()
    assert len(first) == 5
    for done, address in enumerate(first, 1):
        assert queue() == first
        response = desk.visitor.post(f"{address}/mark", points=50 + done, then="next")
        run_jobs()
        assert f"{done + 1} of 5 in your queue" in response.text or done == 5
    assert "the last one in the queue" in response.text
    assert len(queue()) == 5 and not set(queue()) & set(first)


def expect_error(now, after):
    db.execute(update(Activity).values(expected_error=ExpectedError(now, after, 5)))
    db.commit()


def test_the_table_hides_the_queues_scores_until_they_are_marked_or_asked_for(desk):
    def hidden(**query):
        return document(desk.visitor.get(desk.path, **query)).xpath("//tr[contains(., 'In your queue')]")

    expect_error(10, 5)
    rows = hidden()
    assert rows and not any(row.find_class("numeric") or "Accept" in row.text_content() for row in rows)
    assert not hidden(peers="yes")
    desk.visitor.post(rows[0].xpath(".//form/@action")[0], points=60)
    assert len(hidden()) == len(rows) - 1
    run_jobs()
    desk.publish()
    assert not hidden()


def test_the_queue_says_when_more_marking_is_not_worth_it(desk):
    expect_error(10, 5)
    assert "Start marking" in desk.text() and "should bring that to about 4.0" in desk.text()
    expect_error(10, 9.9)
    page = desk.text()
    assert "no longer worth your time" in page and "Mark these anyway" in page and "In your queue" not in page


def test_marks_are_said_to_move_the_class_only_until_it_is_released(desk, course, essay):
    desk.mark(course.students[1], 60)
    desk.publish()
    assert "Your grades " in desk.text() and "changes that grade alone" not in desk.text()
    essay.switch_phase(course, Phase.CLOSED)
    desk.refresh()
    page = desk.text()
    assert "Your grades " not in page and "only if you regrade" in page and "changes that grade alone" in page
    assert "The student has seen their grade" in desk.text(desk.work(course.students[0]))


def test_the_preview_queries_an_odd_mark_before_it_is_sent(desk, course):
    desk.mark(course.students[0], 6.1)
    assert "Did you mean 6.1" in desk.text("/publish/activity")


@pytest.mark.parametrize("class_size", [30])
def test_a_ring_is_listed_queued_and_signed(desk, course, essay):
    pair = course.students[:2]
    ids = {each.id for each in pair}
    for work in essay.submissions:
        if work.author_id in ids:
            del work.reviews[1:]
            (work.reviews[0].reviewer_id,) = ids - {work.author_id}
        else:
            work.reviews[:] = [each for each in work.reviews if each.reviewer_id not in ids]
    desk.refresh()
    queue = " ".join(document(desk.visitor.get(desk.path)).xpath("//section[@aria-labelledby='next']//li//text()"))
    assert any(each.name in queue for each in pair)
    for student in pair:
        assert "reviewed only each other" in desk.text(show="waiting", q=student.name)
        assert "One of 2 students" in text_of(desk.visitor.get("grades/reviewers", q=student.name))


def test_a_cap_reaches_staged_grades_however_little_they_break_it(desk):
    def lowered():
        entries = db.scalars(select(Entry).join(Activity).where(Activity.lms_id == str(desk.assignment.id)))
        peers = {int(each.student.lms_id): each.estimate for each in entries if each.estimate and each.estimate.account}
        sent = desk.overrides()
        return [
            peers[key].peer_mean * 0.8 - sent[key] for key in peers.keys() & sent.keys() if peers[key].peer_reviews > 1
        ]

    desk.publish()
    cap = max(lowered()) - 0.5
    desk.visitor.post("grades/settings/caps", max_fall=cap / 0.8, max_rise="")
    run_jobs()
    desk.publish()
    assert max(lowered()) == pytest.approx(cap, abs=0.01)


def test_caps_bound_every_adjusted_grade(desk):
    desk.visitor.post("grades/settings/caps", max_fall="0", max_rise="")
    run_jobs()
    reasons = [row["reason"] for row in desk.grades().values()]
    assert any("cap on changes adds" in each for each in reasons)
    assert not any("cap on changes takes" in each for each in reasons)
    assert "from 0 to 100" in desk.visitor.post("grades/settings/caps", max_fall="-1").text


def test_class_results_count_only_the_students_whom_the_viewer_sees(launch, course, rubric):
    for teacher in (course.teacher, course.assistant):
        desk = Desk(launch(teacher), rubric)
        page = document(desk.visitor.get(f"{desk.path}/results"))
        graded = [row for row in desk.grades().values() if row["grade"] and row["lms_grade"]]
        for column in (1, 2):
            assert sum(map(int, page.xpath(f"//tr/td[{column}]/span/span/text()"))) == len(graded)
        assert all(each.description in page.text_content() for each in rubric.criteria)


def test_an_unmarked_activity_says_which_marks_set_its_scale(desk, course, essay, rubric):
    """The teacher has assessed three essays in the LMS."""
    assert "sets the scale here" not in desk.text()
    rubric.phase = essay.phase
    desk.refresh()
    other = Desk(desk.visitor, rubric)
    for page in ("", "/publish/activity"):
        assert f"comes from your 3 grades in “{essay.title}”. Your grades " in other.text(page)
    student = next(each for each in course.students if other.grades()[each.id]["grade"])
    other.mark(student, other.grades()[student.id]["grade"])
    assert f"That rests on 1 here and 3 in “{essay.title}”." in other.text()
