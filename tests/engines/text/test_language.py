from collections import Counter

import pytest

from engines.text.language import Language
from engines.text.words import words


@pytest.mark.parametrize(
    ("code", "text"),
    [
        ("en", "The cell is the smallest unit of life, and all cells come from other cells."),
        ("de", "Die Zelle ist die kleinste Einheit des Lebens, und sie entsteht aus einer anderen Zelle."),
        ("fr", "La cellule est la plus petite unité de la vie, et elle provient toujours des autres cellules."),
        ("zh", "细胞是生命的基本单位，所有的细胞都来自已有的细胞，其中含有 DNA。"),
        ("en", "x y a e o mitosis"),
        ("en", ""),
    ],
)
def test_the_language_is_told_by_its_stop_words(code, text):
    assert Language.of(Counter(words(text))).code == code


SAME = (
    "matrix/matrices vertex/vertices probability/probabilities class/classes cache/caches process/processes "
    "hypothesis/hypotheses bias/biases gas/gases virus/viruses tax/taxes newton/newton's base/bases cause/causes "
    "cpu/cpus api/apis calorie/calories optimization/optimisation color/colour colors/colours"
)


@pytest.mark.parametrize("pair", SAME.split())
def test_english_spellings_share_a_stem(pair):
    first, second = map(Language("en").stem, pair.split("/"))
    assert first == second


@pytest.mark.parametrize("pair", ["computer/computation", "basis/base", "general/generation", "for/four", "los/loss"])
def test_different_english_words_do_not(pair):
    first, second = map(Language("en").stem, pair.split("/"))
    assert first != second


def test_a_stop_list_does_not_cost_a_subject_its_terms():
    assert [Language("en").is_function_word(word) for word in ("the", "system", "work", "value")] == [1, 0, 0, 0]


def test_a_language_with_no_stemmer_or_frequencies_keeps_its_words():
    swahili = Language("sw")
    assert swahili.stem("mitis") == "mitis"
    assert swahili.is_function_word("katika")
