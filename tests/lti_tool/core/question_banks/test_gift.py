import pytest

from engines.questions.marking import mark
from engines.questions.records import Kind
from lti_tool.core.question_banks.records import Cause
from support.question_cases import GIFT, GIFT_MARKS
from support.questions import fraction, response


def test_marks_are_moodle_s(read):
    questions = {each.name: each for each in read(GIFT).questions}
    assert {
        name: {given: fraction(questions[name], *given) for given in marks} for name, marks in GIFT_MARKS.items()
    } == (GIFT_MARKS)
    choice, truth = questions["choice"], questions["truth"]
    assert (choice.category, choice.tags, choice.id_number) == (("Week 1", "In/Out"), ("loops", "a]b"), "q1")
    assert choice.text == "Is 1 = 1: _____ today?"
    assert mark(choice, 0, response(choice, 0, "no")).feedback == ("It is.",)
    assert mark(truth, 0, response(truth, 0, "True")).parts[0].feedback == ("Look up",)


@pytest.mark.parametrize(
    ("source", "kind", "text", "right"),
    [
        ("I {~=like~likes} it {=a lot}.", Kind.CLOZE, "I _____ it _____.", ("like", "a lot")),
        ("I {1:MC:~=am~is} here.", Kind.CLOZE, "I _____ here.", ("am",)),
        ("So?{\n~x = 2#as 1 = 1\n\n=x = 3\n}", Kind.SINGLE_CHOICE, "So?", ("x = 3",)),
        (r"Is \(\frac{1}{2} \neq 1\)?{=\(a=b\) ~no}", Kind.SINGLE_CHOICE, r"Is \frac{1}{2} \neq 1?", ("a=b",)),
        ("What is <stdio.h>?{=<b>a</b> header ~a tag}", Kind.SINGLE_CHOICE, "What is <stdio.h>?", ("a header",)),
        ("Run for(;;){ go(); } once?{F}", Kind.TRUE_FALSE, "Run for(;;){ go(); } once?", ("False",)),
        ("Which?{~%33%a ~%33%b ~%33%c ~d}", Kind.MULTIPLE_CHOICE, "Which?", ("a+b+c",)),
        ("Cafe\u0301?{=au\xa0lait}", Kind.SHORT_ANSWER, "Café?", ("au lait",)),
        ("[markdown]She**'s** in.{T}", Kind.TRUE_FALSE, "She's in.", ("True",)),
    ],
)
def test_gift_as_people_type_it(read, source, kind, text, right):
    (asked,) = read(source).questions
    assert (asked.kind, asked.text, fraction(asked, *right)) == (kind, text, pytest.approx(1))


def test_other_kinds_are_counted_and_a_key_is_never_left_in_the_text(read):
    bank = read("::a::Read this.\n\n::b::Discuss.{}\n::c::One {=x} two {=y\n\n::d::Yes?{T}\n::e::No?{F}")
    assert bank.left_out == {"description": 1, "essay": 1}
    assert [(each.name, each.cause) for each in bank.broken] == [("c", Cause.MALFORMED)]
    assert [each.name for each in bank.questions] == ["d", "e"]
