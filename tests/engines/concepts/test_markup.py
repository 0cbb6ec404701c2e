import pytest

from engines.concepts.corpus import Corpus
from engines.concepts.markup import prose
from engines.concepts.records import Document
from engines.text.words import words


@pytest.mark.parametrize(
    ("text", "kept"),
    [
        ("Roots\n```python\nsoil = wet\n```\ngrow", "roots grow"),
        ("Roots\nif (depth == 3) { stop(); }\ngrow", "roots grow"),
        (r"Roots $\alpha + depth$ grow", "roots grow"),
        ("Roots cost $5 or $6", "roots cost 5 or 6"),
        ("Roots https://plants.example/deep_roots ada@plants.example grow", "roots grow"),
        ("BIO 2040 Roots", "roots"),
        ("ISO 9001 applies", "iso 9001 applies"),
        ("Roots [door slams] grow", "roots grow"),
        ("Roots root_depth maxDepth roots.csv water(soil) grow", "roots grow"),
        ("The root(s) and mRNA, e.g. here", "the root s and mrna e g here"),
    ],
)
def test_noise_is_overwritten_in_place(text, kept):
    assert " ".join(words(prose(text))) == kept
    assert len(prose(text)) == len(text)


def flagged(corpus, flags):
    return " ".join(corpus.text(place, place) for place in flags.nonzero()[0])


def test_marked_headings_emphasis_and_exercises_are_told_from_prose():
    text = (
        "# Plants\nA short line\n# Roots\nThe **root cap** leads.\n# Exercise 2\nBen buys turnips.\n# Stems\nThey rise."
    )
    corpus = Corpus([Document("a", 1, text)])
    assert flagged(corpus, corpus.prominence == 1) == "Roots Exercise 2 Stems"
    assert flagged(corpus, corpus.emphasis > 0) == "root cap"
    assert flagged(corpus, corpus.in_exercise) == "Exercise 2 Ben buys turnips"
