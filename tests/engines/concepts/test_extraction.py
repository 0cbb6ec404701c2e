import pytest

from engines.concepts.engine import analyse_course, find_concepts
from engines.concepts.records import Document
from support.textbooks import BAKING, BAKING_CONCEPTS, CALCULUS, chapters


@pytest.fixture(scope="module")
def found():
    return {concept.name: concept.aliases for concept in find_concepts(chapters(BAKING))}


def test_the_terms_are_found_and_nothing_like_homework(found):
    assert {*BAKING_CONCEPTS, "windowpane test", "lactic acid bacteria"} <= set(found)
    assert not {"homework", "Friday", "carbon", "lactic acid", "ten minutes"} & set(found)


def test_plurals_and_abbreviations_are_merged(found):
    assert found["sourdough starter"] == ("sourdough starters",)
    assert found["desired dough temperature"] == ("DDT",)
    assert "DDT" not in found


def test_chinese():
    names = [concept.name for concept in find_concepts(chapters(CALCULUS), 20)]
    assert {"导数", "极限", "复合函数", "链式法则", "不定积分", "定积分", "微分方程", "微积分基本定理"} <= set(names)
    assert not {"具有连续性", "求复合函数", "同学"} & set(names)


def test_a_longer_list_only_adds(found):
    assert [concept.name for concept in find_concepts(chapters(BAKING), 40)][: len(found)] == list(found)


@pytest.mark.parametrize("texts", [[], [""], ["?!"], ["1 2 3"], ["the of"]])
def test_text_with_no_terms_has_none(texts):
    assert find_concepts([Document("a", 1, text) for text in texts]) == []


def test_a_given_name_takes_over_the_found_spelling():
    names = analyse_course(chapters(BAKING), including=["Sourdough Starters", "rye"]).concepts
    assert {"Sourdough Starters", "rye", "gluten"} <= set(names)
    assert "sourdough starter" not in names
