import numpy as np
import pytest

from engines.concepts.corpus import Corpus
from engines.concepts.cues import Cues
from engines.concepts.records import Document


def corpus_of(text):
    return Corpus([Document("a", 1, text)])


@pytest.mark.parametrize(
    ("text", "phrase", "is_defined"),
    [
        ("A cell is the unit of life.", "cell", True),
        ("A stem cell is a cell that divides.", "stem cell", True),
        ("A stem cell is a body that divides.", "cell", False),
        ("It has a nucleus, which is the store of its genes.", "nucleus", True),
        ("This is called a cell wall in plants.", "cell wall", True),
        ("This is called a cell wall in plants.", "cell", False),
        ("It is known as osmosis.", "osmosis", True),
        ("The cell is small.", "cell", False),
        ("The wall of a cell is the limit.", "wall of a cell", False),
    ],
)
def test_definitions(text, phrase, is_defined):
    corpus = corpus_of(text)
    first = np.flatnonzero(corpus.start == text.index(phrase))
    assert Cues(corpus).defines(first, first + phrase.count(" ")).tolist() == [is_defined]


def test_only_a_connective_that_keeps_following_an_article_is_part_of_a_name():
    corpus = corpus_of(
        "An AND gate is slow. The AND gate is used for sums. It is a very fast gate, a very fast one. Keep a for later."
    )
    assert {corpus.text(place, place + 1) for place in np.flatnonzero(Cues(corpus).is_modifier)} == {"AND gate"}
