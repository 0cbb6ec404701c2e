import pytest
from pydantic import TypeAdapter

from engines.questions.marking import Invalid, Reason, mark, right_response
from engines.questions.presenting import present
from engines.questions.records import Answer, Control, Kind, Match, Part, Question, Variant, gap
from support.questions import fraction

CAPITALS = (Answer("Paris", 1, "Yes."), Answer("Lyon", -0.5, "Too far south."), Answer("Lille"))


def question(*parts, stem="Which?", **more):
    return Question("Q", Kind.CLOZE, (Variant(stem, parts, **more),))


def test_a_choice_is_marked_whatever_the_shuffle():
    asked = question(Part(Control.RADIO, CAPITALS, shuffle=True), feedback="It is Paris.")
    for seed in range(10):
        (field,) = present(asked, seed).fields
        lyon = next(each.id for each in field.options if each.text == "Lyon")
        marked = mark(asked, seed, {field.name: [lyon]})
        assert (marked.fraction, marked.score, marked.summary) == (-0.5, 0, "Lyon")
        assert (marked.parts[0].right_answer, marked.parts[0].feedback) == (("Paris",), ("Too far south.",))
        assert mark(asked, seed, right_response(asked, seed)).right
        assert mark(asked, seed, {field.name: ["9"]}) == Invalid(Reason.UNANSWERED, field.name)


def test_a_stored_question_keeps_its_fingerprint():
    asked, adapter = question(Part(Control.RADIO, CAPITALS)), TypeAdapter(Question)
    assert adapter.validate_json(adapter.dump_json(asked)).fingerprint == asked.fingerprint


def test_nothing_of_the_key_is_presented():
    def shown(right):
        options = tuple(Answer(each, each == right, f"Feedback on {right}") for each in "abc")
        typed = Part(Control.TEXT, (Answer(right * 9, 1),))
        asked = question(Part(Control.SELECT, options, shuffle=True), typed, stem=f"<p>{gap(1)}</p>", feedback=right)
        return [present(asked, seed) for seed in range(5)]

    assert shown("a") == shown("c")
    assert [type(each).__name__ for each in shown("a")[0].stem] == ["str", "Field", "str"]


def test_an_ordering_asks_a_run_of_its_items_and_never_comes_solved():
    asked = question(Part(Control.ORDER, tuple(map(Answer, "abcdef")), subset=3, contiguous=True))
    runs = set()
    for seed in range(60):
        shown = "".join(each.text for each in present(asked, seed).fields[0].options)
        runs.add("".join(sorted(shown)))
        assert shown not in runs
        assert mark(asked, seed, right_response(asked, seed)).summary == " → ".join(sorted(shown))
    assert runs == {"abc", "bcd", "cde", "def"}
    assert mark(asked, 0, {"part0": ["0", "0", "1"]}).reason == Reason.REPEATED_ITEM


def test_giving_up_shows_the_answer_and_typed_text_stays_text():
    asked = question(Part(Control.TEXT, (Answer("a<b*", 1, match=Match.WILDCARD),)), if_wrong="No.", feedback="Why.")
    marked = mark(asked, 0, {}, final=True)
    assert (marked.fraction, marked.parts[0].right_answer, marked.feedback) == (0, ("a&lt;b",), ("No.", "Why."))
    assert mark(asked, 0, {"part0": ["<i>"]}).parts[0].given == ("&lt;i&gt;",)
    assert mark(asked, 0, {"part0": ["x" * 501]}).reason == Reason.TOO_LONG


def test_no_pattern_hangs():
    stars = question(Part(Control.TEXT, (Answer("*a" * 200 + "*b*", 1, match=Match.WILDCARD),)))
    assert mark(stars, 0, {"part0": ["a" * 500]}).fraction == 0
    nested = question(Part(Control.TEXT, (Answer("^(a|a?)+(a|aa)+$", 1, match=Match.REGEX),)))
    assert mark(nested, 0, {"part0": ["a" * 499 + "!"]}) == Invalid(Reason.CANNOT_CHECK, "part0")


@pytest.mark.parametrize(
    ("language", "typed", "expected"),
    [
        ("en", "1,5", Reason.THOUSANDS_SEPARATOR),
        ("de", "1,5", 1),
        ("pt-BR", "1.5", 1),
        ("de", "1.500", Reason.THOUSANDS_SEPARATOR),
        ("es-MX", "1.500", 1),
    ],
)
def test_the_student_s_language_decides_commas(language, typed, expected):
    asked = question(Part(Control.NUMBER, (Answer("1.5", 1, interval=(1.5, 1.5)),)))
    assert fraction(asked, typed, language=language) == expected
