import pytest

from engines.questions.marking import Reason, mark, right_response
from engines.questions.presenting import present
from lti_tool.core.question_banks.records import Cause
from support.question_cases import CASES
from support.questions import PNG, answer, dataset, elements, field, file, fraction, question, quiz

YES_NO = answer("yes"), answer("no", 0)


@pytest.mark.parametrize("name", CASES)
def test_marks_are_moodle_s(read, name):
    xml, marks = CASES[name]
    (asked,) = read(quiz(xml)).questions
    for seed in range(3):
        assert mark(asked, seed, right_response(asked, seed)).right
        for given, expected in marks.items():
            found = fraction(asked, *given, seed=seed)
            assert found == (expected if isinstance(expected, Reason) else pytest.approx(expected, abs=1e-6)), given


def test_a_question_has_its_place_and_ids_and_they_are_no_part_of_its_fingerprint(read):
    category = '<question type="category"><category><text>$course$/top/Week 1/In//Out</text></category></question>'
    tags = elements(tags=elements(tag=elements(text="loops")))
    first, second, edited = read(
        quiz(
            question("multichoice", "Is it?", *YES_NO),
            f"{category}<!-- question: 41 -->",
            question("multichoice", "<p>Is it?</p>", *YES_NO, tags, name="Other", idnumber="q7"),
            question("multichoice", "Is it?", answer("yes", 0), answer("no")),
        )
    ).questions
    assert (second.category, second.tags, second.id_number) == (("Week 1", "In/Out"), ("loops",), "q7")
    assert (first.lms_id, second.lms_id, edited.lms_id) == ("", "41", "")
    assert first.fingerprint == second.fingerprint != edited.fingerprint
    assert first.attempt_keys == second.attempt_keys == edited.attempt_keys


def calculated(formula, **values):
    return question("calculated", "{a}?", answer(formula, tolerance=0.01), dataset(**(values or {"a": ["2"]})))


@pytest.mark.parametrize(
    ("xml", "cause"),
    [
        (question("multichoice", "?", *YES_NO).replace("</answer>", "&nbsp;", 1), Cause.MALFORMED),
        (question("multichoice", "?", *YES_NO).removesuffix("</question>"), Cause.MALFORMED),
        (question("multichoice", "<p> </p>", *YES_NO), Cause.NO_TEXT),
        (question("multichoice", "?", answer("a", 50), answer("b", 0)), Cause.NO_RIGHT_ANSWER),
        (question("shortanswer", "?", answer("*", 0), answer("hidden by the star")), Cause.NO_RIGHT_ANSWER),
        (question("multichoice", "?", answer("a")), Cause.TOO_FEW_OPTIONS),
        (question("numerical", "?", answer("ten")), Cause.NOT_A_NUMBER),
        (question("gapselect", "[[3]]"), Cause.BAD_GAP),
        (question("cloze", "{1:SA:=a} {1:SHORTANSWR:=secret}"), Cause.BAD_GAP),
        (question("cloze", r"\(x = {1:NM:=3}\)"), Cause.BAD_GAP),
        (question("cloze", '<a title="{1:SA:=a}">b</a>'), Cause.BAD_GAP),
        *(
            (calculated(each), Cause.BAD_FORMULA)
            for each in ("__import__('os').getpid()", "{a}^2", "9**9**9**9", "1/0", "{b}", "(" * 900, "abs(1, 2)")
        ),
        (question("calculated", "{a}?", answer("{a}")), Cause.NO_DATASET),
        (question("multichoice", "<b>" * 6000, *YES_NO), Cause.TOO_LARGE),
    ],
    ids=lambda each: each if isinstance(each, Cause) else "",
)
def test_a_broken_question_is_named_and_the_rest_are_read(read, xml, cause):
    bank = read(quiz(xml, question("truefalse", "Fine?", answer("true"), name="Fine"), question("stack", "?")))
    assert [(each.name, each.cause) for each in bank.broken] == [("Q", cause)]
    assert ([each.name for each in bank.questions], bank.left_out) == (["Fine"], {"stack": 1})


def test_a_calculated_question_has_a_variant_for_each_row_that_works(read):
    (asked,) = read(quiz(calculated("1/{a}", a=["4", "0", "800"]))).questions
    rows = {present(asked, seed).stem[0]: right_response(asked, seed)["part0"] for seed in range(20)}
    assert rows == {"4?": ["0.25"], "800?": ["0.00125"]}
    assert len(asked.attempt_keys) == 1


def test_each_field_has_its_own_files(read):
    picture = '<img src="@@PLUGINFILE@@/image.png?time=1">'
    options = [field("answer", picture, file("image.png", PNG + bytes(n)), f'fraction="{100 * n}"') for n in (0, 1)]
    bank = read(quiz(question("multichoice", "Which?", *options)))
    shown = present(bank.questions[0], 0, image_url=lambda name: f"/images/{name}").fields[0].options
    assert [each.html for each in shown] == [f'<img src="/images/{name}" alt="">' for name in bank.images]
    assert [each.content for each in bank.images.values()] == [PNG, PNG + b"\0"]
    assert shown[0].text != shown[1].text


@pytest.mark.parametrize(("language", "expected"), [("de-AT", "Hund 1"), ("fr", "Dog un"), ("ja", "Dog one")])
def test_each_student_gets_their_language(read, language, expected):
    stem = '<span lang="de" class="multilang">Hund</span> <span class="multilang" lang="en">Dog</span>,'
    stem += "{mlang de}1{mlang}{mlang fr}un{mlang}{mlang other}one{mlang}"
    (asked,) = read(quiz(question("multichoice", stem, *YES_NO))).questions
    assert present(asked, 0, language=language).stem == (expected.replace(" ", ","),)
