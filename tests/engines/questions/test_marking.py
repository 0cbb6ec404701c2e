from pydantic import TypeAdapter

from engines.questions.marking import Invalid, Reason, mark, right_response
from engines.questions.presenting import present
from engines.questions.records import Answer, Control, Kind, Part, Question, Variant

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
