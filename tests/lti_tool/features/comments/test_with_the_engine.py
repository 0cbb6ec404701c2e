"""The few tests of the pages that load the language model."""

from engines.text import cache
from sample_lms.synthetic.survey_answers import TO_CHANGE
from support.installation import run_jobs
from support.surveys import item, listed, press, refresh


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


def test_every_vector_that_the_engine_made_of_a_survey_goes_with_it(course, add_survey, launch, monkeypatch, tmp_path):
    # The usual cache may hold the same words from other tests' material.
    monkeypatch.setenv("COURSELENS_DATA_DIR", str(tmp_path / "data"))
    asked, read = {}, cache.read
    monkeypatch.setattr(
        cache, "read", lambda variant, keys: asked.setdefault(variant, []).extend(keys) or read(variant, keys)
    )
    survey = add_survey(*TO_CHANGE[:30])
    teacher = launch(course.teacher)
    run_jobs()
    assert sum(len(read(variant, keys)) for variant, keys in asked.items()) > 30
    course.remove(survey)
    refresh(teacher)
    assert [key for variant, keys in asked.items() for key in read(variant, keys)] == []
