"""Reading questions straight from an LMS that offers them."""

import pytest

from sample_lms.school.quizzes import Question
from support.installation import run_jobs
from support.question_bank import gift, offered, set_categories, upload
from support.sample_canvas import consent
from support.sample_lms import document, text_of

POOL = [Question(text, ("yes", "no")) for text in ("First of the pool", "Second of the pool")]


@pytest.fixture
def on_canvas(course, exam, canvas, launch):
    """The teacher of a course whose one quiz, an exam, draws from a pool."""
    course.activities, exam.slots = [exam], [POOL]
    teacher = launch(course.teacher, lms=canvas)
    consent(teacher)
    run_jobs()
    return teacher


def test_a_pool_that_an_exam_draws_from_is_held_back_and_the_caveat_goes_until_a_file_is_added(on_canvas):
    assert "Choose banks and quizzes in Canvas" in text_of(on_canvas.get("practice/bank"))
    boxes = document(on_canvas.get("practice/bank/pick")).xpath("//input[@name='source']")
    banks = {box.getnext()[0].text: box.get("value") for box in boxes if "quiz" not in box.getnext().text_content()}
    on_canvas.post("practice/bank/pick", source=list(banks.values()))
    run_jobs()
    set_categories(on_canvas, "open", *banks)
    page = text_of(on_canvas.get("practice/bank"))
    assert "Held back: 2" in page
    assert offered(on_canvas) == set()
    assert "which pools" not in page
    assert "which pools" in text_of(upload(on_canvas, gift(More={"one": "Is it?"})))


def test_an_lms_that_offers_nothing_has_no_such_button(no_quizzes, teacher):
    assert "Choose banks" not in text_of(teacher.get("practice/bank"))


def test_on_moodle_a_teacher_picks_only_from_the_banks_that_they_may_read(with_plugin, launch, course, loops, exam):
    with_plugin.prohibited.add((exam.module_id, course.teacher.id, "moodle/question:viewall"))
    teacher = launch(course.teacher)
    run_jobs()
    offered = document(teacher.get("practice/bank/pick")).xpath("//input[@name='source']/@value")
    assert str(loops.module_id) in offered
    assert str(exam.module_id) not in offered
    assert "not open to you" in teacher.post("practice/bank/pick", source=exam.module_id).text
    teacher.post("practice/bank/pick", source=loops.module_id)
    run_jobs()
    assert loops.title in teacher.get("practice/bank").text
