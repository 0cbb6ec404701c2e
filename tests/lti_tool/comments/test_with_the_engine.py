"""The few tests of the pages that load the language model."""

from support.installation import run_jobs
from support.surveys import item, listed, press


def test_three_odd_answers_are_sorted_and_a_correction_holds(course, add_survey, launch):
    complaint = "The lectures are far too fast and I am completely lost."
    add_survey((complaint, ""), "👍", "<b>Great</b> course, thank you. " * 1_600)
    teacher = launch(course.teacher)
    run_jobs()
    assert listed(teacher.get("comments/1")) == [complaint]
    assert len(listed(teacher.get("comments/1/answers", show="junk")) + listed(teacher.get("comments/1/answers"))) == 3
    press(teacher, "👍", "urgent", q="👍")
    run_jobs()
    assert listed(teacher.get("comments/1")) == ["👍", complaint]
    assert "set by a teacher" in item(teacher.get("comments/1"), "👍").text_content()
