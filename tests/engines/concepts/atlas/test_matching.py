"""What the atlas adds to a course, through the engine."""

import numpy as np
import pytest

from engines.concepts import engine
from engines.concepts.records import Concept, Document, PairAnswer, Reason
from support.textbooks import BAKING, CALCULUS, chapters


def analysed(names, text=""):
    return engine.analyse_course([Document("a", 1, text)], [Concept(name) for name in names.split(", ")])


def from_atlas(drawn):
    return {(edge.prerequisite, edge.concept) for edge in drawn.edges if Reason.ATLAS in edge.reasons}


@pytest.mark.parametrize(
    ("names", "subject", "link"),
    [
        ("function, return value, recursion, while loop, local variable", "Programming", ("function", "return value")),
        ("function, limit, derivative, chain rule, antiderivative", "Calculus", ("function", "limit")),
        ("需求, 需求曲线, 消费者剩余, 边际成本, 无差异曲线", "Microeconomics", ("需求", "需求曲线")),
    ],
)
def test_the_subject_is_told_and_gives_its_links(names, subject, link):
    drawn = engine.draw_map(analysed(names))
    assert drawn.subjects[0] == subject
    assert link in from_atlas(drawn)


def test_an_everyday_word_takes_the_sense_of_the_course_s_subject():
    def strength(others):
        analysis = analysed(f"root, subtree, {others}")
        return analysis.pair_feature("in_atlas")[analysis.index["root"], analysis.index["subtree"]]

    assert strength("binary heap, linked list, hash table, AVL tree") > 0.9
    assert strength("morpheme, affix, phoneme, allomorph, allophone") < 0.3


def test_another_language_is_matched_through_the_encoder():
    names = "átomo, protón, neutrón, electrón, isótopo, número atómico, enlace covalente, tabla periódica, molécula"
    drawn = engine.draw_map(analysed(names, "Este es el curso de la química que se da en el primer año."))
    assert drawn.subjects[0] == "General chemistry"
    assert ("protón", "número atómico") in from_atlas(drawn)


def test_the_teacher_outranks_the_atlas():
    analysis = engine.analyse_course(chapters(CALCULUS))
    assert ("极限", "连续性") in from_atlas(engine.draw_map(analysis))
    for answer in (PairAnswer("极限", "连续性", False), PairAnswer("连续性", "极限", True)):
        links = {(edge.prerequisite, edge.concept) for edge in engine.draw_map(analysis, [answer]).edges}
        assert ("极限", "连续性") not in links
        assert (("连续性", "极限") in links) or not answer.needed


def test_a_teacher_s_own_file_extends_the_atlas(tmp_path, monkeypatch):
    before = engine.knowledge()
    (tmp_path / "baking.txt").write_text(
        "subject: Baking\n* gluten | | |\n* kneading | | | gluten\n* windowpane test | | | kneading\n"
        "* bulk fermentation | | | biochemistry/fermentation\n* oven spring | | | bulk fermentation\n"
        "sourdough starter | | |\n"
    )
    monkeypatch.setenv("COURSELENS_ATLAS", str(tmp_path))
    drawn = engine.draw_map(engine.analyse_course(chapters(BAKING)))
    assert drawn.subjects[0] == "Baking"
    assert {("kneading", "windowpane test"), ("bulk fermentation", "oven spring")} <= from_atlas(drawn)
    assert engine.knowledge() != before


def test_only_what_is_more_likely_than_not_is_drawn_and_core_concepts_are_asked_about_first():
    names = (
        "atom, proton, neutron, electron, isotope, ion, molecule, mole, molar mass, acid, base, pH, buffer, titration, "
        "catalyst, enthalpy, entropy, oxidation, reduction, solution, solvent, solute, molarity, covalent bond, "
        "ionic bond, electronegativity, orbital, periodic table, reaction rate, activation energy, ideal gas, "
        "hydrogen bond, limiting reactant, stoichiometry, Lewis structure, resonance"
    )
    drawn = engine.draw_map(analysed(names))
    assert len(drawn.core) == 20
    assert np.min([edge.probability for edge in drawn.edges]) >= 0.5
    assert all({edge.prerequisite, edge.concept} <= set(drawn.core) for edge in drawn.questions[:5])
    assert any(edge.probability < 0.5 for edge in drawn.questions)
