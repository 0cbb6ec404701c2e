import pytest

from engines.concepts.records import Concept, Edge, PairAnswer, Passage, Reason
from engines.errors import UserError
from lti_tool.core.spreadsheets import Upload, table_bytes
from lti_tool.features.concepts import files
from support.documents import pdf_file, word_file

CONCEPTS = [Concept("Gluten", ("wheat protein", "protein")), Concept("yeast", ("protein", "gluten"))]


def upload(text):
    return Upload("table.csv", text.encode())


def test_a_folder_is_read_in_natural_order_and_bad_files_are_listed(tmp_path):
    (tmp_path / "Week 2").mkdir()
    contents = {
        "week 10.md": b"Last",
        "Week 2/b.docx": word_file("Third"),
        "Week 2/a.txt": b"Second",
        "week 1.html": b"<p>First",
        "Week 2/~$b.docx": b"lock",
        ".DS_Store": b"",
        "scan.pdf": pdf_file("", picture=True),
    }
    for name, data in contents.items():
        (tmp_path / name).write_bytes(data)
    material = files.read_material(tmp_path)
    ordered = sorted(material.documents, key=lambda document: document.position)
    assert [document.text for document in ordered] == ["First", "Second", "Third", "Last"]
    assert [sentence[:19] for sentence in material.unread] == ["scan.pdf is scanned"]


def test_a_folder_with_no_text_says_why(tmp_path):
    (tmp_path / "a.docx").write_text("no")
    with pytest.raises(UserError, match=r"gave no text to map\.\na\.docx is corrupt"):
        files.read_material(tmp_path)


def test_document_ids_are_text_and_unique_within_a_course():
    rows = "document,position,text,course\n01,1,One,a\n01,1,,b\n"
    assert [(each.id, each.course) for each in files.read_documents(upload(rows))] == [("01", "a"), ("01", "b")]
    with pytest.raises(UserError, match="row 4"):
        files.read_documents(upload(rows + "01,2,Again,a\n"))


def test_aliases():
    assert files.read_concepts(upload("concept,aliases\nyeast, leaven | barm|\nsalt,\n")) == [
        Concept("yeast", ("leaven", "barm")),
        Concept("salt"),
    ]


def test_names_match_by_case_and_alias_and_a_name_beats_an_alias():
    rows = upload("prerequisite,concept,label\ngluten,ＹEAST,1\nyeast,Wheat  protein,0\n")
    assert files.read_answers(rows, files.NameMatcher(CONCEPTS)) == [
        PairAnswer("Gluten", "yeast", True),
        PairAnswer("yeast", "Gluten", False),
    ]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("rye,yeast,1", 'row 2: prerequisite "rye" is not in the list'),
        ("protein,yeast,1", "could be Gluten or yeast"),
        ("gluten,yeast,", "label has no value"),
        ("gluten,yeast,1\nGluten,yeast,0", "row 3.*contradicts"),
        ("x" * 201 + ",yeast,1", "longer than 200"),
    ],
    ids=range(5),
)
def test_bad_answers_name_their_row(rows, message):
    with pytest.raises(UserError, match=message):
        files.read_answers(upload(f"prerequisite,concept,label\n{rows}\n"), files.NameMatcher(CONCEPTS))


def test_an_exported_map_can_be_imported():
    edge = Edge("=sum", "导数", 0.6, (Reason.EARLIER,), (Passage("a", 'He said, "so".'),))
    exported = Upload("map.csv", table_bytes(files.map_columns([edge])))
    assert files.read_answers(exported, files.NameMatcher()) == [PairAnswer("=sum", "导数", True)]
