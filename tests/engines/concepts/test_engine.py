import json
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from safetensors.numpy import load, save

from engines.concepts import analysis, engine
from engines.concepts.analysis import Analysis, StaleAnalysis
from engines.concepts.corpus import Corpus
from engines.concepts.preprocessing import build_analysis
from engines.concepts.prior import WEIGHTS, shipped_prior
from engines.concepts.records import MAX_CONCEPTS, Concept, Document, Lesson, PairAnswer, Reason
from engines.errors import UserError
from engines.text.encoder import shared_encoder
from support.textbooks import BAKING, BAKING_CONCEPTS, CALCULUS, chapters, probabilities

CONCEPTS = [Concept(name) for name in BAKING_CONCEPTS]


@pytest.fixture(scope="module")
def baking():
    return engine.analyse_course(chapters(BAKING), CONCEPTS)


def leads(course, pairs, answers=()):
    return probabilities(course, pairs, answers) > probabilities(course, [pair[::-1] for pair in pairs], answers)


def test_a_textbook_s_order_is_followed(baking):
    assert leads(baking, [("dough", "gluten"), ("yeast", "bulk fermentation"), ("gluten", "oven spring")]).all()


def test_chinese_is_mapped():
    course = engine.analyse_course(chapters(CALCULUS))
    assert leads(course, [("函数", "极限"), ("极限", "导数"), ("导数", "链式法则"), ("导数", "微分方程")]).all()
    lessons = {lesson.concept: lesson for lesson in engine.lessons(course)}
    assert lessons["导数"].taught.excerpt == "导数是函数的瞬时变化率，它是一个极限。"
    assert lessons["导数"].used_earlier.document == "极限"


def test_lessons_say_where_a_concept_is_taught_and_used_too_early(baking):
    lessons = {lesson.concept: lesson for lesson in engine.draw_map(baking).lessons}
    assert list(lessons) == BAKING_CONCEPTS
    assert lessons["gluten"].taught.excerpt == "Gluten is the elastic network that forms in dough."
    assert lessons["sourdough starter"].taught.document == "Sourdough starters"
    early = {name: lesson.used_earlier.excerpt for name, lesson in lessons.items() if lesson.used_earlier}
    assert early == {"sourdough starter": "You may use a sourdough starter in its place."}


def test_a_small_map_is_all_core_and_an_unranked_one_opens_on_the_most_named(baking):
    drawn = engine.draw_map(baking)
    assert sorted(lesson.rank for lesson in drawn.lessons) == list(range(1, len(CONCEPTS) + 1))
    assert set(drawn.core) == set(BAKING_CONCEPTS)
    unranked = replace(drawn, lessons=tuple(Lesson(str(n), n, None, None) for n in range(300)))
    assert unranked.core == tuple(map(str, range(299, 259, -1)))


def test_a_listed_name_that_looks_like_code_is_still_found():
    names = ["Node.js", "toString method", "max_depth"]
    text = "We run Node.js. It calls the toString method up to max_depth times."
    assert engine.analyse_course([Document("a", 1, text)], list(map(Concept, names))).mention_counts.tolist() == [1] * 3


@pytest.mark.parametrize(
    ("names", "teaching", "other"),
    [
        (
            ["stress"],
            "Chapter 12\n# Emotion, stress and coping\n" + "We all feel stress. " * 9,
            "# The brain\nIt has parts.\n# The stress response\n" + "Glands answer to stress. " * 5,
        ),
        (
            ["oscillation", "harmonic oscillation"],
            "# Harmonic oscillations\nA spring pulls back. One oscillation takes a period.",
            "# Lagrangians\n" + "This too gives an oscillation. " * 4,
        ),
        (
            ["连续内存分配"],
            "# 内存地址\n地址从零开始。\n# 连续内存分配\n给程序一整块内存。",
            "# 非连续内存分配\n连续内存分配有碎片。\n# 分页\n非连续内存分配没有。",
        ),
    ],
    ids=["under a label", "in a longer name", "negated"],
)
def test_a_title_shows_where_a_concept_is_taught(names, teaching, other):
    documents = [Document("other", 1, other), Document("teaching", 2, teaching)]
    lessons = engine.lessons(engine.analyse_course(documents, list(map(Concept, names))))
    assert next(each for each in lessons if each.concept == names[0]).taught.document == "teaching"


def test_a_syllabus_is_no_early_use():
    syllabus = Document("Syllabus", -1, "Syllabus\nWe will cover " + ", ".join(BAKING_CONCEPTS) + ".")
    lessons = engine.lessons(engine.analyse_course([syllabus, *chapters(BAKING)], CONCEPTS))
    assert "Syllabus" not in {
        each.document for lesson in lessons for each in (lesson.taught, lesson.used_earlier) if each
    }


def test_evidence_is_quoted_from_its_document(baking):
    drawn = engine.draw_map(baking, [PairAnswer("gluten", "oven spring", True)])
    for edge in drawn.edges + drawn.questions:
        assert edge.passages
        assert all(passage.excerpt in BAKING[passage.document] for passage in edge.passages)
    (edge,) = (edge for edge in drawn.edges if edge.by_teacher)
    assert edge.reasons == (Reason.TEACHER, Reason.EXPLAINS, Reason.EARLIER, Reason.TOGETHER)
    assert edge.passages[0].excerpt == "Weak gluten gives poor oven spring."


def test_a_link_of_unclear_direction_is_asked_about_and_not_drawn(baking):
    undecided = replace(baking, hypercprl_log_odds=np.full((len(CONCEPTS), len(CONCEPTS)), 6, np.float16))
    drawn = engine.draw_map(undecided, method="hypercprl")
    assert not drawn.edges
    assert {0.4 < edge.probability < 0.5 for edge in drawn.questions} == {True}


def test_the_last_answer_counts_and_unknown_concepts_are_ignored(baking):
    answers = [
        PairAnswer("dough", "yeast", True),
        PairAnswer("rye", "dough", True),
        PairAnswer("dough", "yeast", False),
    ]
    assert engine.draw_map(baking, answers) == engine.draw_map(baking, answers[-1:])
    assert probabilities(baking, [("dough", "yeast"), ("dough", "dough")], answers).tolist() == [0, 0]


def test_a_yes_that_closes_a_cycle_is_refused_but_is_evidence_for_pairs(baking):
    answers = [
        PairAnswer("dough", "gluten", True),
        PairAnswer("gluten", "yeast", True),
        PairAnswer("yeast", "dough", True),
    ]
    assert engine.draw_map(baking, answers).refused == (("yeast", "dough", "gluten", "yeast"),)
    assert probabilities(baking, [("yeast", "dough")], answers) == [1]


def test_questions_are_open_and_distinct(baking):
    first = engine.draw_map(baking).questions[0]
    questions = engine.draw_map(baking, [PairAnswer(first.prerequisite, first.concept, True)]).questions
    pairs = [frozenset((edge.prerequisite, edge.concept)) for edge in questions]
    assert len(set(pairs)) == len(pairs) > 5
    assert {first.prerequisite, first.concept} not in pairs


def test_a_stored_analysis_gives_the_same_map(baking, monkeypatch):
    answers, stored = [PairAnswer("yeast", "gluten", False)], baking.to_bytes()
    assert engine.draw_map(Analysis.from_bytes(stored), answers) == engine.draw_map(baking, answers)
    with pytest.raises(StaleAnalysis):
        Analysis.from_bytes(stored[:100])
    monkeypatch.setattr(analysis, "FORMAT", analysis.FORMAT + 1)
    with pytest.raises(StaleAnalysis):
        Analysis.from_bytes(stored)


def test_an_analysis_that_0_1_0_stored_still_opens(baking):
    keys = "header mentions opinions traits likeness vectors association counts schedule hypercprl"
    passages = "text bounds document is_heading naming naming_bounds taught used_earlier"
    stored = load(baking.to_bytes())
    old = {key: stored[key] for key in (*keys.split(), *(f"passages.{key}" for key in passages.split()))}
    header = {"format": 1, "concepts": baking.concepts, "documents": baking.documents}
    old |= {"header": np.frombuffer(json.dumps(header).encode(), np.uint8), "opinions": stored["opinions"][:6]}
    drawn = engine.draw_map(Analysis.from_bytes(save(old)), [PairAnswer("dough", "yeast", True)])
    assert [lesson.concept for lesson in drawn.lessons] == BAKING_CONCEPTS
    assert ("dough", "yeast") in {(edge.prerequisite, edge.concept) for edge in drawn.edges}


def test_the_order_of_the_inputs_changes_nothing(baking):
    assert engine.analyse_course(chapters(BAKING)[::-1], CONCEPTS[::-1]).to_bytes() == baking.to_bytes()


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "texts", [[], [""], ["Dough"], ["Nothing here.", ""], ["Dough needs yeast \ud800."]], ids=range(5)
)
@pytest.mark.parametrize("count", [1, 2, 3])
def test_the_smallest_courses(texts, count):
    course = engine.analyse_course([Document(str(n), 1, text) for n, text in enumerate(texts)], CONCEPTS[:count])
    drawn = engine.draw_map(Analysis.from_bytes(course.to_bytes()))
    assert len(drawn.lessons) == count
    assert np.isfinite(course.prior_log_odds).all()


@pytest.mark.parametrize(
    ("names", "message"),
    [([], "no concepts"), (["a", "a"], "listed 2 times"), (map(str, range(MAX_CONCEPTS + 1)), "3,000 concepts")],
)
def test_an_unusable_list_is_refused(names, message):
    with pytest.raises(UserError, match=message):
        engine.analyse_course(chapters(BAKING), [Concept(name) for name in names])


def test_too_much_material_is_refused():
    with pytest.raises(UserError, match="20,000 documents"):
        engine.find_concepts([Document("a", 1, "")] * 20_001)


def test_the_prior_is_small_and_is_never_applied_to_another_encoder():
    prior = shipped_prior()
    assert sum(path.stat().st_size for path in WEIGHTS.iterdir()) < 6 * 10**6
    assert prior.encoder == shared_encoder().fingerprint
    foreign = replace(prior, encoder="another", basic_direction=np.zeros(7), term_direction=np.zeros(7))
    assert leads(build_analysis(Corpus(chapters(BAKING)), CONCEPTS, foreign), [("dough", "oven spring")]).all()


def test_what_pages_import_needs_neither_torch_nor_scipy():
    imports = "import sys, engines.concepts.cycles, lti_tool.features.concepts.files"
    code = imports + "; print({'torch', 'scipy'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
