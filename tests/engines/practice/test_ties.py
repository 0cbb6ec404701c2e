import pytest

from engines.errors import UserError
from engines.practice import ties
from engines.practice.records import Concept, Problem

CONCEPTS = [Concept("binary tree"), Concept("tree"), Concept("hash table", aliases=("dictionary",)), Concept("递归")]


def tied(*texts, concepts=CONCEPTS):
    return ties.tie([Problem(str(row), text=text) for row, text in enumerate(texts)], concepts)


@pytest.fixture
def no_encoder(monkeypatch):
    def refuse(progress):
        raise UserError("The text encoder could not be downloaded.")

    monkeypatch.setattr(ties, "shared_encoder", refuse)


def test_without_an_encoder_names_decide_and_that_is_said(no_encoder, caplog):
    found = tied(
        "Count the leaves of two binary trees.", "Look it up in Dictionaries.", "用递归计算阶乘", "Say hello.", ""
    )
    assert [each[:1] for each in found] == [["binary tree"], ["hash table"], ["递归"], [], []]
    assert "by name alone" in caplog.text


def test_a_tag_that_names_a_concept_decides(no_encoder):
    assert ties.tie([Problem("a", text="Draw a binary tree.", tags=("Dictionary", "easy"))], CONCEPTS) == [
        ["hash table"]
    ]


def test_meaning_ties_a_problem_that_never_names_its_concept(tmp_path, monkeypatch):
    monkeypatch.setenv("COURSELENS_DATA_DIR", str(tmp_path))
    try:
        ties.shared_encoder()
    except UserError:
        pytest.skip("the text encoder is not available")
    concepts = [
        Concept("sorting", excerpt="Sorting puts the items of a list in ascending order."),
        Concept("photosynthesis", excerpt="Plants use sunlight to make sugar from water and carbon dioxide."),
    ]
    found = tied(
        "Arrange the list from smallest to largest.",
        "Why does a leaf need light?",
        "When is the exam?",
        concepts=concepts,
    )
    assert found == [["sorting"], ["photosynthesis"], []]
