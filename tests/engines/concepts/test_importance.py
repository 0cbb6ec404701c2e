import pytest

from engines.concepts import engine
from engines.concepts.records import Concept, Document

TAUGHT = ["Turing machine", "regular expression", "context-free grammar", "pumping lemma", "halting problem"]
TAUGHT += ["pushdown automaton", "regular language", "decidable language", "parse tree", "Rice's theorem"]
TAUGHT += ["Chomsky normal form", "subset construction", "Church-Turing thesis", "mapping reduction"]
OTHERS = {
    "real number": "used all along, and left to an earlier subject",
    "case study": "a heading in every lecture",
    "Kleene star": "a passing mention",
    "Turing machine model": "a repeat",
    "reg expression": "a clipped repeat",
}


def lecture(number, name):
    sentences = [f"We apply the {name} to case {case} of week {number}." for case in range(6)]
    sentences += [f"In step {number} a real number is given.", f"\n## Case study\nFirm {number} is next."]
    if number == 0:
        sentences += ["We skip the Kleene star."]
        sentences += [f"Part {part} has the Turing machine model, or else the reg expression." for part in range(9)]
    return Document(name, number, f"# {number + 1} {name} overview\n" + " ".join(sentences))


@pytest.fixture(scope="module")
def course():
    documents = [lecture(*each) for each in enumerate(TAUGHT)]
    return engine.analyse_course(documents, list(map(Concept, [*TAUGHT, *OTHERS])))


def test_what_a_lecture_is_about_is_a_lesson(course):
    assert all(course.is_lesson[course.index[name]] for name in TAUGHT)


@pytest.mark.parametrize("name", OTHERS, ids=OTHERS.values())
def test_background_and_repeats_rank_below_the_lessons(course, name):
    assert not course.is_lesson[course.index[name]]
    assert course.ranks[course.index[name]] >= len(TAUGHT)
