from lti_tool.core.question_banks.records import Cause, Format
from support.question_cases import AIKEN
from support.questions import fraction


def test_a_question_without_a_key_costs_only_itself(read):
    bank = read(f"{AIKEN}No key?\nA. x\nB. y\n\nE. coli is\nwhat?\na) a {{=}} germ\nb) a fish\nAnswer: a\n")
    first, second = bank.questions
    assert (bank.format, first.text, second.text) == (Format.AIKEN, "Is a < b & c?", "E. coli is what?")
    assert (fraction(first, "yes"), fraction(first, "no"), fraction(second, "a {=} germ")) == (0, 1, 1)
    assert [(each.name, each.cause) for each in bank.broken] == [("No key?", Cause.NO_RIGHT_ANSWER)]
