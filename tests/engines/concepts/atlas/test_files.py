import re
from collections import Counter

import networkx as nx
import numpy as np
import pytest
from safetensors.numpy import load_file

from engines.concepts.atlas.files import SHIPPED, read_subjects
from engines.concepts.atlas.graph import load_atlas, name_keys
from engines.concepts.corpus import Corpus, hashes, split_words
from engines.concepts.prior import WEIGHTS
from engines.errors import UserError


def test_the_shipped_atlas_has_no_cycle_duplicate_or_dangling_link():
    subjects = read_subjects(sorted(SHIPPED.glob("*.txt")))
    entries = subjects.entries
    assert sum(size >= 130 for size in Counter(entry.subject for entry in entries).values()) >= 60
    assert nx.is_directed_acyclic_graph(nx.DiGraph(list(subjects.links)))
    assert len({(entry.subject, entry.name) for entry in entries}) == len(entries)
    assert {after for _, after in subjects.links} == {n for n, entry in enumerate(entries) if entry.prerequisites}
    assert all(not "".join(entry.aliases).isascii() for entry in entries), "each has a Chinese name"


def test_the_shipped_vectors_are_those_of_the_shipped_atlas():
    names = [entry.name for entry in load_atlas().entries]
    assert np.array_equal(load_file(WEIGHTS / "atlas.safetensors")["keys"], np.unique(hashes(names)))


def test_a_name_has_the_key_of_its_words_in_a_text():
    names = ["Ohm's law", "A* search", "C++", "red-black trees", "KMP算法", "二叉搜索树", "Gödel numbering"]
    assert name_keys(names).tolist() == [Corpus([]).key(split_words(name)) for name in names]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("warp | | | weft\nweft | | | warp", "cycle"),
        ("warp | | |\nWarp | | |", 'line 2: "Warp" is listed twice'),
        ("warp | end | |\nweft | end | |", 'line 2: "end" already names the concept in weaving.txt, line 1'),
        ("warp | | | lom", 'line 1: the prerequisite "lom" is not in the atlas'),
        ("\nwarp, loom", "line 2: write a concept as name | aliases"),
        ("x" * 1_000_001, "limit of 1,000,000 bytes"),
    ],
    ids=range(6),
)
def test_a_faulty_file_is_refused_with_its_line(tmp_path, text, message):
    (tmp_path / "weaving.txt").write_text(text)
    with pytest.raises(UserError, match=re.escape(message)):
        read_subjects([tmp_path / "weaving.txt"])


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
def test_a_file_of_the_same_name_adds_to_a_subject_and_replaces_its_lines(tmp_path, encoding):
    (tmp_path / "own").mkdir()
    (tmp_path / "weaving.txt").write_text("subject: Weaving\nloom | | |\nwarp | | | loom\nweft | | | warp")
    (tmp_path / "own" / "weaving.txt").write_text("weft | | 纬纱 | loom\r\n* twill | | | warp；weft\r\n", encoding)
    subjects = read_subjects([tmp_path / "weaving.txt", tmp_path / "own" / "weaving.txt"])
    links = {(subjects.entries[before].name, subjects.entries[after].name) for before, after in subjects.links}
    assert links == {("loom", "warp"), ("loom", "weft"), ("warp", "twill"), ("weft", "twill")}
    assert subjects.titles == {"weaving": ["Weaving"]}


def test_a_tilde_marks_a_broad_word_or_a_loose_link(tmp_path):
    (tmp_path / "weaving.txt").write_text("~ thread | | |\nloom | | |\n* warp | | | ~loom; thread")
    subjects = read_subjects([tmp_path / "weaving.txt"])
    assert [(entry.name, entry.is_broad) for entry in subjects.entries] == [
        ("thread", True),
        ("loom", False),
        ("warp", False),
    ]
    assert subjects.links == {(0, 2): True, (1, 2): False}


def test_a_setting_that_names_no_folder_is_refused(tmp_path, monkeypatch):
    monkeypatch.setenv("COURSELENS_ATLAS", str(tmp_path / "absent"))
    with pytest.raises(UserError, match="which is not a folder"):
        load_atlas()
