from dataclasses import replace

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


def names_in(*texts):
    return {each.name for each in find_concepts([Document(str(n), n, text) for n, text in enumerate(texts)])}


def test_names_fragments_stories_and_code_are_not_concepts():
    page = (
        "# Warp tension\nWEAV 2010 by Marta Lindqvist, https://looms.example/warp\n"
        "The **heddle frame** lifts the warp. Each shuttle holds the weft, and a shuttle holds a bobbin.\n"
        "Weaving relies on tension, as Marta Lindqvist showed. [door slams] Good weaving relies on a heddle frame.\n"
        "```\nloom speed = thread count\n```\n# Exercise 1\nBen sells pickled turnips. The pickled turnips cost more.\n"
    )
    found = names_in(page, page.replace("# Warp tension", "# Summary\nWe set the warp tension."))
    assert {"heddle frame", "warp tension"} <= found
    junk = "weav marta lindqvist looms holds relies slams speed turnips summary exercise"
    assert not set(junk.split()) & set(" ".join(found).lower().split())


def test_chinese_definitions_single_characters_and_whole_compounds():
    found = names_in(
        "# 堆\n堆是一种完全二叉树。堆可以实现优先队列。堆排序先建立堆。",
        "# 图\n图由顶点和边组成。邻接矩阵可以存储图。最小生成树连接图的所有顶点。",
        "# 纹样\n这种反复出现的花纹称为缠枝纹。我们常在瓷器上看到缠枝纹。",
    )
    assert {"堆", "图", "完全二叉树", "优先队列", "最小生成树", "缠枝纹"} <= found
    assert not {"生成树", "二叉", "实现优先队列", "存储图"} & found


def test_the_atlas_merges_synonyms_and_keeps_a_term_that_ends_in_a_verb():
    text = (
        "Union-find keeps the components. We use union find with path compression in Kruskal's algorithm. "
        "A binary search tree is slower, and a BST needs rotations. A hash table or a priority queue will not do."
    )
    found = {concept.name: concept.aliases for concept in find_concepts([Document("a", 1, text)])}
    assert "union-find" in found
    assert found["binary search tree"] == ("BST",)


def test_everyday_words_that_a_short_course_defines_are_found():
    found = names_in(
        "# Angles\nAn **angle** is a turn between two lines. Measure the angle. A wide angle is a long turn.",
        "# Areas\nThe **area** of a field says how large it is. Find the area. An area is never negative.",
    )
    assert {"angle", "area"} <= found


def test_a_suffix_or_a_latin_plural_makes_no_second_concept():
    page = (
        "# Warp doubling\nWe use **warp doubling** on a loom. The **warp doubling algorithm** is quick.\n"
        "# Warp doubling algorithm\nA **locus** is a place on a chromosome. Genes lie at **loci**, and so do alleles.\n"
        "Each locus has an allele, and the loci of a genotype differ. It ends with the warp doubling algorithm.\n"
    )
    found = {each.name: each.aliases for each in find_concepts([Document("a", 1, page)], 30)}
    assert "warp doubling algorithm" in found["warp doubling"]
    assert "loci" in found["locus"]
    assert not {"warp doubling algorithm", "loci"} & set(found)


@pytest.mark.parametrize("label", ["# Solution", "**Solution:** see below.", "# Solution using a chart"])
def test_an_exercises_labels_are_not_concepts(label):
    pages = [
        f"# {term}\n# Problem Statement\nFind the {term} from the molar mass and the mole fraction.\n{label}\nIt is 2."
        for term in ("vapor pressure", "enthalpy", "partial pressure", "molarity")
    ]
    found = {name.lower() for name in names_in(*pages)}
    assert "vapor pressure" in found
    assert not {"solution", "problem statement"} & found
    assert "solution" in names_in(*pages, "# Solutions\nA **solution** is a mixture. The solution has a solute.")


@pytest.mark.parametrize(("one", "many"), [("warp equilibrium", "warp equilibria"), ("loom vortex", "loom vortices")])
def test_other_latin_plurals_are_merged(one, many):
    page = f"# {one}\nA **{one}** is a state. We seek the {one}.\n# {many}\nThe **{many}** differ. Count the {many}."
    found = {each.name: each.aliases for each in find_concepts([Document("a", 1, page)], 30)}
    assert many in found[one]
    assert many not in found


def test_steps_possessives_and_numbered_sections_are_not_concepts():
    page = (
        "# Policy network\nA **policy network** is a model. It was one of artificial intelligence’s aims.\n"
        "# Update policy network\nWe **update policy network** by an **update rule**. The update rule is short.\n"
    )
    found = {each.name.lower() for each in find_concepts([Document("a", 1, page)], 30)}
    assert {"policy network", "update rule", "artificial intelligence"} <= found
    assert "update policy network" not in found
    page = "**第二节 财政政策**\n财政政策是指政府的支出和税收。我们用它来调节总需求，也用货币政策。\n"
    found = names_in(page, page + "这是重要的。")
    assert "财政政策" in found
    assert not any("第二节" in name for name in found)


def test_only_a_whole_name_and_a_whole_bracket_make_an_abbreviation():
    page = (
        "# 价格指数\n**价格指数**是指物价的水平。我们用价格指数 (GDP 平减指数或 CPI) 来衡量它。\n"
        "它也有别的形式，如厂家价格指数 (PPI)。这里的 PPI 和 GDP 都是常用的。\n"
        "# 国内生产总值\n**国内生产总值** (GDP) 是一种产出。我们的 GDP 很大，所以它是重要的。"
    )
    found = {each.name: each.aliases for each in find_concepts([Document("a", 1, page)], 30)}
    assert not {"GDP", "PPI"} & set(found["价格指数"])
    assert "GDP" in found["国内生产总值"]


def test_an_abbreviation_may_follow_or():
    page = "# Doughs\nWe aim at the **desired dough temperature**, or DDT. The **DDT** is high. So the DDT matters."
    found = {each.name: each.aliases for each in find_concepts([Document("a", 1, page)], 30)}
    assert found["desired dough temperature"] == ("DDT",)


def test_the_atlas_does_not_lift_the_background_of_a_course_that_goes_beyond_it(monkeypatch):
    recalled = "Recall the **random variable**, the **conditional probability** and the **sample space**. "
    documents = chapters({"Before we start": recalled + "A random variable is defined on a sample space."} | BAKING)

    def rank():
        return [each.name for each in find_concepts(documents)].index("random variable")

    as_background = rank()
    monkeypatch.setattr("engines.concepts.importance._FULL_COVERAGE", 1e-9)
    assert rank() < as_background


def test_a_heading_that_every_lecture_has_is_no_concept():
    template = "\n# Culinary relevance\nThis matters in kitchen {}.\n"
    documents = [replace(each, text=each.text + template.format(each.position)) for each in chapters(BAKING)]
    names = {concept.name.lower() for concept in find_concepts(documents)}
    assert "culinary relevance" not in names
    assert "sourdough starter" in names
