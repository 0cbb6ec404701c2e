import re

from sample_lms.school.peer_work import Phase
from sample_lms.synthetic import peer_work as cases
from support.grading import Desk, notices, switch_on
from support.sample_lms import document, text_of


def test_unreviewed_work_is_reported_before_closing_until_it_has_a_grade_there(desk, course, essay):
    essay.submission_of(course.students[cases.WITH_NO_REVIEW].id).reviews.clear()
    essay.recalculate()
    desk.refresh()
    warning = "1 submission has no review, and will get zero"
    desk.publish()
    assert warning in desk.text("/history/1")
    desk.mark(course.students[cases.WITH_NO_REVIEW], 50)
    assert warning in text_of(desk.visitor.get(""))
    desk.publish()
    assert warning not in notices()


def test_staff_in_one_group_are_told_only_their_own_counts(launch, moodle, course, rubric):
    moodle.role_capabilities["assistant"].add("moodle/grade:edit")
    rubric.switch_phase(course, Phase.EVALUATION)
    limited, whole = Desk(launch(course.assistant), rubric), Desk(launch(course.teacher), rubric)
    switch_on(whole, move=0)

    def counts(desk):
        (held,) = re.findall(r"passback holds (\d+) grades", desk.text())
        (sent,) = re.findall(r"Confirmed: (\d+)", desk.text("/history"))
        return int(held), int(sent)

    assert counts(limited) == (limited.text().count("Held."), len(set(limited.grades()) & set(whole.overrides())))
    assert counts(limited) < counts(whole)


def test_a_mark_from_a_page_opened_earlier_does_not_replace_another_teachers(desk, launch, course, essay):
    student = course.students[cases.WITH_ONE_REVIEW]
    pages = [document(desk.visitor.get(desk.path + page)) for page in ("", desk.work(student))]
    forms = [
        form for page in pages for form in page.forms if form.get("action", "").endswith(f"{desk.work(student)}/mark")
    ]
    Desk(launch(course.assistant), essay).mark(student, 33)
    assert any("Accept" in form.text_content() for form in forms)
    for form in forms:
        reply = desk.visitor.post(form.action, points=70, seen=form.fields["seen"])
        assert "changed in the meantime" in reply.text
    assert float(desk.grades()[student.id]["grade"]) == 33
