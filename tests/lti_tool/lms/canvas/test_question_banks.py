import pytest

from engines.questions.marking import mark, right_response
from lti_tool.core.languages import language_for
from lti_tool.core.lms_errors import LmsError
from lti_tool.core.question_banks import limits
from lti_tool.core.question_banks.records import UNLISTED_BANK, Cause
from lti_tool.lms.canvas.scopes import Api
from sample_lms.canvas.records import Attachment, QuestionBank
from sample_lms.school.quizzes import Attempt, Question, Quiz, Response
from sample_lms.synthetic.course import sample_school
from support.questions import PNG, fraction

FIXED, ESSAY = Question("Two and two?", ("4", "5")), Question("Why?")
POOL = [Question("Pool, first?", ("a", "b")), Question("Pool, second?", ("a", "b"))]


@pytest.fixture
def school():
    return sample_school(12, parts=[])


@pytest.fixture
def quiz(school, course):
    quiz = Quiz(id=school.new_id(), module_id=school.new_id(), title="Sums", slots=[[FIXED], POOL, [ESSAY]])
    course.activities.append(quiz)
    responses = [Response(FIXED, ["5"]), Response(POOL[1], ["a"]), Response(ESSAY, [])]
    quiz.attempts.append(Attempt(school.new_id(), course.students[0].id, responses, 1_700_000_000, 1_700_000_000))
    return quiz


def read_all(connection):
    return connection.question_banks.read([each.id for each in connection.question_banks.sources().sources])


@pytest.mark.parametrize(("kind", "hosted"), [("assignment", 3), ("new", 1)])
def test_questions_come_with_the_keys_that_attempts_give_them(lms, canvas, course, quiz, kind, hosted):
    canvas.terms(quiz.id).quiz_type = kind
    connection = lms()
    bank, (listed,) = read_all(connection), connection.quizzes.quizzes()
    student = next(each for each in connection.roster() if each.id == str(course.students[0].id))
    (attempted,) = connection.quizzes.questions(connection.quizzes.statuses([student])[0].attempts)
    keys = {each.text: each.attempt_keys for each in bank.questions}
    assert (
        len(keys) == len({each.fingerprint for each in bank.questions}) == len(bank.quizzes[0].fingerprints) == hosted
    )
    assert all(keys[each.text] == (each.key,) for each in attempted if each.text != ESSAY.text)
    assert bank.left_out == {"essay": 1} | ({UNLISTED_BANK: 1} if kind == "new" else {})
    exams = connection.question_banks.exam_questions()
    assert exams.complete == (kind != "new")
    assert len(exams.keys[listed.id]) == hosted + 1
    assert {each.key for each in attempted} <= set(exams.keys[listed.id])


@pytest.mark.parametrize("lack", ["scopes", "routes", "permission"])
def test_quizzes_can_be_read_where_banks_can_not(lms, canvas, course, quiz, lack):
    if lack == "scopes":
        canvas.tokens[0].scopes -= {Api.BANKS.scope, Api.BANK_QUESTIONS.scope, Api.QUESTION_GROUPS.scope}
    elif lack == "permission":
        canvas.permissions[course.enrolments[course.teacher.id].role].remove("read_question_banks")
    canvas.lacks_question_banks = lack == "routes"
    listed = lms().question_banks.sources()
    assert [each.title for each in listed.sources] == ["Sums"]
    assert "question banks could not be listed" in listed.unavailable[0]
    assert [each.text for each in read_all(lms()).questions] == [FIXED.text]
    assert not lms().question_banks.exam_questions().complete


def test_another_course_s_bank_is_not_read(lms, canvas, course):
    canvas.question_banks.append(QuestionBank(1, course.id + 1, "Theirs", []))
    with pytest.raises(LmsError, match="no longer lists"):
        lms().question_banks.read(["bank-1"])


def classic(kind, answers, text="Q", **more):
    return {"question_type": f"{kind}_question", "question_text": text, "answers": answers, **more}


def weighted(*texts, **more):
    return [{"text": each.lstrip("+"), "weight": 100 * each.startswith("+"), **more} for each in texts]


PAIRS = [{"left": "cat", "match_id": 1}, {"left": "dog", "match_id": 2}]
NOISES = [{"text": text, "match_id": at} for at, text in enumerate(("moo", "miaow", "woof"))]
ROWS = [{"variables": [{"name": "x", "value": "3.0"}], "answer": 6}]
CLASSIC = [
    (classic("multiple_answers", weighted("+a", "+b", "+c", "d")), {("a+b+d",): 1 / 3, ("d",): 0}),
    (classic("true_false", weighted("True", "+False")), {("True",): 0}),
    (classic("short_answer", weighted("a*", "Ünal")), {("üNAL ",): 1, ("ab",): 0}),
    (classic("numerical", [{"exact": -11.7, "margin": 0.02}]), {("-11.72",): 1, ("-11.73",): 0}),
    (classic("numerical", [{"numerical_answer_type": "range_answer", "start": 2000, "end": 900}]), {("1,500",): 1}),
    (
        classic("numerical", [{"numerical_answer_type": "precision_answer", "approximate": -3.14159, "precision": 3}]),
        {("-3.149",): 1, ("-3.14",): 1, ("-3.139",): 0, ("-3.15",): 0},
    ),
    (classic("matching", PAIRS, matches=NOISES), {("miaow", "moo"): 0.5}),
    (
        classic("fill_in_multiple_blanks", weighted("a", "b", blank_id="x") + weighted("c", blank_id="y"), "[x] [y]"),
        {("B", "d"): 0.5},
    ),
    (classic("multiple_dropdowns", weighted("a", "+b", blank_id="x"), "[x] [1]"), {("a",): 0}),
    (classic("calculated", ROWS, "Twice [x]?", answer_tolerance="10%"), {("6.6",): 1, ("6.7",): 0}),
]


def item(slug, key, algorithm="", body="Q", data=None, **more):
    marking = {"scoring_data": {"value": key}, "scoring_algorithm": algorithm, "interaction_data": data}
    return {"interaction_type_slug": slug, "item_body": body, **marking, **more}


def blank(algorithm, value, kind="openEntry", **more):
    rule = {"id": "b", "scoring_algorithm": algorithm, "scoring_data": {"value": value, **more}}
    data = {"blanks": [{"id": "b", "answer_type": kind, "choices": CHOICES}], "word_bank_choices": CHOICES}
    return item("rich-fill-blank", [rule], body='A <span id="blank_b"></span>.', data=data)


CHOICES = [{"id": each.upper(), "item_body": each} for each in "abc"]
POINTS = {"value": "A", "values": [{"value": "A", "points": 4}, {"value": "B", "points": 1}]}
LEFT = {"answers": ["a", "b"], "questions": [{"id": "1", "item_body": "x"}, {"id": "2", "item_body": "y"}]}
FORMULA = {
    "numeric": {"margin": "1"},
    "generated_solutions": [{"inputs": [{"name": "y", "value": "3"}], "output": "5"}],
}
NEW = [
    (item("true-false", False), {("True",): 0}),
    (
        item("choice", "", data={"choices": CHOICES}, scoring_data=POINTS, properties={"vary_points_by_answer": True}),
        {("b",): 0.25},
    ),
    (item("multi-answer", ["A", "B"], "AllOrNothing", data={"choices": CHOICES}), {("a",): 0}),
    (item("multi-answer", ["A", "B"], "PartialScore", data={"choices": CHOICES}), {("a",): 0.5}),
    (item("matching", {"1": "a", "2": "b"}, "DeepEquals", data=LEFT), {("a", "a"): 0}),
    (item("ordering", list("CAB"), data={"choices": {each["id"]: each for each in CHOICES}}), {("c+b+a",): 0}),
    (
        item("numeric", [{"type": "marginOfError", "value": "200", "margin": "3", "margin_type": "percent"}]),
        {("206",): 1},
    ),
    (
        item("numeric", [{"type": "preciseResponse", "value": "1.25", "precision": "2", "precision_type": "decimals"}]),
        {("1.254",): 1, ("1.26",): 0},
    ),
    (item("formula", FORMULA, body="2 + `y`"), {("6",): 1, ("6.1",): 0}),
    (blank("TextContainsAnswer", "red"), {("dark Red",): 1}),
    (blank("TextCloseEnough", "Roses", edit_distance=1, ignore_case=False), {("Rose",): 1, ("rose",): 0}),
    (blank("TextRegex", "^[a-z]{3}$", blank_text="you"), {("abc",): 1, ("abcd",): 0}),
    (blank("Equivalence", "B", "dropdown"), {("b",): 1, ("a",): 0}),
    (blank("TextEquivalence", "c", "wordbank"), {("c",): 1}),
]


def test_each_type_is_marked_as_canvas_marks_it(lms, canvas, course, quiz):
    records = [{"id": at, **record} for at, (record, _) in enumerate(CLASSIC, 1)]
    canvas.question_banks.append(QuestionBank(1, course.id, "Kinds", records))
    quiz.slots, quiz.attempts, terms = [], [], canvas.terms(quiz.id)
    terms.quiz_type = "new"
    terms.extra_items = [{"id": at, "entry_type": "Item", "entry": each} for at, (each, _) in enumerate(NEW, 1)]
    bank = read_all(lms())
    assert not bank.broken
    for question, (_, marks) in zip(bank.questions, CLASSIC + NEW, strict=True):
        assert mark(question, 1, right_response(question, 1)).right
        assert {given: fraction(question, *given) for given in marks} == pytest.approx(marks)
    assert {"Twice 3?", "2 + 3"} <= {each.text for each in bank.questions}


def test_canvas_s_own_images_are_fetched_and_no_others(lms, canvas, course, monkeypatch):
    canvas.generated_files[77] = Attachment(77, course.id, "key.png", PNG)
    sources = [
        f"{canvas.url}/courses/1/files/77/preview?a=1&amp;b=2",
        "/files/78/preview",
        "https://example.org/files/77",
    ]
    stems = [f'<img src="{each}" alt="key.png">' for each in sources]
    records = [
        {"id": at, **classic("true_false", weighted("+True", "False"), each)} for at, each in enumerate(stems, 1)
    ]
    canvas.question_banks.append(QuestionBank(1, course.id, "Pictures", [*records, {"id": 9}]))
    bank = read_all(lms())
    (question,) = bank.questions
    assert bank.images[question.images[0]].content == PNG
    assert "key.png" not in question.variants[0].stem
    assert [each.cause for each in bank.broken] == [Cause.MISSING_IMAGE, Cause.REMOTE_IMAGE, Cause.MALFORMED]
    monkeypatch.setattr(limits, "MAX_IMAGES_BYTES", 1)
    with pytest.raises(limits.Refused) as refusal:
        read_all(lms())
    assert "MB 图片" in str(refusal.value).worded_in(language_for("zh-cn"))
