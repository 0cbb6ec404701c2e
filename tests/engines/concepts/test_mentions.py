import pytest

from engines.concepts.corpus import Corpus
from engines.concepts.mentions import find_mentions
from engines.concepts.records import Concept, Document


def named(text, *concepts):
    corpus = Corpus([Document("a", 1, text)])
    mentions = find_mentions(corpus, concepts)
    return [corpus.text(first, last) for first, last in zip(mentions.first, mentions.last, strict=True)], mentions


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("data set", "A data-set, two Datasets and the data. Set it.", ["data-set", "Datasets"]),
        ("acyclic graph", "This is a cyclic graph and no acyclic graph.", ["acyclic graph"]),
        ("C", "We use C++, C# and C.", ["C"]),
        ("A* search", "A search is not an A* search.", ["A* search"]),
        ("IT", "It is what IT does with it.", ["IT"]),
        ("Scope (law)", "the scope of it", ["scope"]),
        ("read, eval, print", "the read, eval, print loop", ["read, eval, print"]),
        ("financial risk", "the ﬁnancial risk", ["ﬁnancial risk"]),
        ("atome", "Le noyau de l'atome est dans les atomes.", ["atome", "atomes"]),
        ("Zelle", "Die Zellen sind aus der Zelle entstanden.", ["Zellen", "Zelle"]),
        ("力", "我们要努力，因为这是力的概念。", ["力"]),
        ("二叉搜索树", "这是一棵二叉搜索树的根。", ["二叉搜索树"]),
        ("?", "What?", []),
    ],
)
def test_spellings(name, text, expected):
    assert named(text, Concept(name))[0] == expected


def test_a_name_inside_a_longer_one_is_marked():
    found, mentions = named("A binary tree is a tree.", Concept("tree"), Concept("binary tree"))
    assert list(zip(found, mentions.nested, strict=True)) == [("binary tree", False), ("tree", True), ("tree", False)]


def test_overlapping_aliases_are_one_mention():
    assert named("the merge sort algorithm", Concept("merge sort", ("merge sort algorithm",)))[0] == [
        "merge sort algorithm"
    ]
