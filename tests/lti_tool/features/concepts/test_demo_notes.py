import networkx as nx
import pytest

from engines.concepts import engine
from engines.concepts.records import Document, PairAnswer
from lti_tool.core.documents.reader import document_text
from sample_lms.synthetic.lecture_notes import NOTES


@pytest.fixture(scope="module")
def notes():
    texts = (f"{title}\n{document_text('notes.md', text.encode())}" for title, text in NOTES.items())
    return engine.analyse_course([Document(str(place), place, text) for place, text in enumerate(texts)])


def test_terms_made_of_everyday_words_are_found_and_remarks_are_not(notes):
    assert {"for loop", "while loop", "if statement", "base case", "condition"} <= set(notes.concepts)
    junk = {"recursion stops", "simplest Boolean expression", "larger Boolean expression", "scope of a variable"}
    assert not junk & set(notes.concepts)


def test_a_yes_on_an_indirect_pair_keeps_the_steps_between(notes):
    answers = [PairAnswer("variable", "recursion", True), PairAnswer("call stack", "recursion", True)]
    links = {(edge.prerequisite, edge.concept) for edge in engine.draw_map(notes, answers).edges}
    assert {("variable", "recursion"), ("call stack", "recursion")} <= links
    assert nx.has_path(nx.DiGraph(links), "function", "call stack")


def test_the_general_comes_before_the_special_and_siblings_stay_apart(notes):
    drawn = engine.draw_map(notes)
    links = {(edge.prerequisite, edge.concept) for edge in drawn.edges}
    assert {("loop", "for loop"), ("loop", "while loop")} <= links
    assert not {("for loop", "while loop"), ("while loop", "for loop")} & links
    assert {"loop", "function", "variable", "recursion"} <= set(drawn.core)
    assert not {"integer", "value", "program"} & set(drawn.core)
