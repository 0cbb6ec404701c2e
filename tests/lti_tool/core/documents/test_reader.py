import io
import random
import struct
import zipfile

import docx
import pptx
import pytest
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls

from lti_tool.core.documents import office, pdf, reader
from lti_tool.core.documents.errors import Cause, Unreadable
from lti_tool.core.documents.reader import document_text
from support.documents import pdf_file, saved, slides_file, word_file

TITLE, BODY = "Café physics", "A force changes the velocity of a body."
TEXT = f"{TITLE}\n{BODY}"
FILES = {
    "a.pdf": pdf_file(TEXT),
    "A.DOCX": word_file(TITLE, "", BODY),
    "a.pptx": slides_file((TITLE, BODY)),
    "a.md": f"---\nlayout: page\n---\n# {TITLE}\n\nA **force** changes the\n[velocity](v.md) of a body.".encode(),
    "a.html": f'<meta charset="windows-1252"><h1>{TITLE}</h1><p>{BODY}'.encode("cp1252"),
    "a.txt": TEXT.encode(),
    "pasted.txt": f"{TITLE}\n\x1b[32m{BODY}\0\x1b[0m".encode(),
    "notepad.txt": TEXT.replace("\n", "\r\n").encode("utf-16"),
    "marked.md": f"# {TEXT}".encode("utf-8-sig"),
}


def plain_text(name, data):
    return document_text(name, data).removeprefix("# ").replace("**", "")


def cause(name, data):
    with pytest.raises(Unreadable, match=name) as raised:
        document_text(name, data)
    return raised.value.cause


def with_part(package, name, content):
    buffer = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(package)) as source, zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as copy:
        for part in source.namelist():
            if part != name:
                copy.writestr(part, source.read(part))
        copy.writestr(name, content)
    return buffer.getvalue()


@pytest.mark.parametrize("name", FILES)
def test_every_format_gives_the_same_text(name):
    assert plain_text(name, FILES[name]) == TEXT


def test_chinese_in_its_legacy_encoding():
    text = "导数是函数在某一点的变化率。学习导数之前，我们先要理解极限的概念，以及函数的连续性。"
    assert document_text("a.txt", text.encode("gb18030")) == text


def test_word_tables_and_tracked_changes_are_read_as_shown():
    document = docx.Document()
    paragraph = document.add_paragraph("Kinetic ")
    paragraph._p.append(parse_xml(f"<w:ins {nsdecls('w')}><w:r><w:t>energy</w:t></w:r></w:ins>"))
    paragraph._p.append(parse_xml(f"<w:del {nsdecls('w')}><w:r><w:delText>force</w:delText></w:r></w:del>"))
    paragraph.add_run("the answer is 4").font.hidden = True
    cells = document.add_table(1, 2).rows[0].cells
    cells[0].text, cells[1].text = "mass", "speed"
    assert document_text("a.docx", saved(document)) == "Kinetic energy\nmass\nspeed"


def test_slides_include_groups_and_notes_but_not_hidden_slides():
    deck = pptx.Presentation(io.BytesIO(slides_file(("One", "first"), ("Two", "second"))))
    deck.slides[0].shapes.add_group_shape().shapes.add_textbox(0, 0, 9, 9).text = "grouped"
    deck.slides[0].notes_slide.notes_text_frame.text = "spoken"
    deck.slides[1].element.set("show", "0")
    assert document_text("a.pptx", saved(deck)) == "# One\nfirst\ngrouped\nspoken"


def test_pdf_lines_are_rejoined_and_running_heads_dropped():
    pages = [f"Physics notes, page {n}\n{word} is covered here." for n, word in enumerate(["Mass", "Work", "Heat"])]
    last = "Physics notes, page 9\nA body that moves is said to have some kinetic\nenergy."
    assert document_text("a.pdf", pdf_file(*pages, last)).splitlines() == [
        *(f"{word} is covered here." for word in ["Mass", "Work", "Heat"]),
        "A body that moves is said to have some kinetic energy.",
    ]


def test_wrapped_chinese_is_rejoined_without_a_space():
    first, second = "函数在某一点的变化率是一个重要的概念我们把它叫做导", "数。"
    assert document_text("a.txt", f"导数\n{first}\n{second}".encode()) == f"导数\n{first}{second}"


@pytest.mark.parametrize(
    ("name", "data", "expected"),
    [
        ("scan.pdf", pdf_file("", "2", picture=True), Cause.SCANNED),
        ("locked.pdf", pdf_file(TEXT, password="secret"), Cause.ENCRYPTED),
        ("cut.pdf", FILES["a.pdf"][:200], Cause.CORRUPT),
        ("blank.pdf", pdf_file(""), Cause.EMPTY),
        ("locked.docx", b"\xd0\xcf\x11\xe0" + "EncryptedPackage".encode("utf-16-le"), Cause.ENCRYPTED),
        ("old.docx", b"\xd0\xcf\x11\xe0" + "WordDocument".encode("utf-16-le"), Cause.UNSUPPORTED),
        ("slides.docx", FILES["a.pptx"], Cause.CORRUPT),
        ("essay.pptx", FILES["A.DOCX"], Cause.CORRUPT),
        ("broken.docx", with_part(FILES["A.DOCX"], "word/document.xml", "<w:"), Cause.CORRUPT),
        ("binary.txt", FILES["A.DOCX"], Cause.CORRUPT),
        ("cut.ipynb", b'{"cells": [', Cause.CORRUPT),
        ("code.ipynb", b'{"cells": [{"cell_type": "code", "source": "run()"}]}', Cause.EMPTY),
        ("film.mp4", b"film", Cause.UNSUPPORTED),
        ("nothing.docx", b"", Cause.EMPTY),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_unreadable_file_gives_its_cause(name, data, expected):
    assert cause(name, data) == expected


def test_a_pdf_with_pictures_and_text_is_no_scan():
    assert document_text("a.pdf", pdf_file(TEXT, picture=True)) == TEXT


def test_limits(monkeypatch):
    monkeypatch.setattr(reader, "MAX_TEXT", 20)
    assert cause("a.txt", FILES["a.txt"]) == cause("a.pptx", FILES["a.pptx"]) == Cause.TOO_LARGE
    monkeypatch.undo()
    # A new process spends longer than this on loading PDFium.
    monkeypatch.setattr("lti_tool.core.documents.limited._idle", [])
    monkeypatch.setattr(pdf, "MAX_SECONDS", 0.001)
    assert cause("a.pdf", FILES["a.pdf"]) == Cause.TOO_LARGE


def test_an_archive_bomb_is_refused_even_if_it_lies_about_its_size():
    bomb = with_part(FILES["A.DOCX"], "word/document.xml", b" " * (office.MAX_XML_BYTES + 1))
    assert cause("bomb.docx", bomb) == Cause.TOO_LARGE
    liar = bomb.replace(struct.pack("<I", office.MAX_XML_BYTES + 1), struct.pack("<I", 100))
    assert cause("bomb.docx", liar) == Cause.CORRUPT


def test_large_media_do_not_count_against_the_limit(monkeypatch):
    monkeypatch.setattr(office, "MAX_XML_BYTES", 2**20)
    assert document_text("a.docx", with_part(FILES["A.DOCX"], "word/media/film.mp4", bytes(2**21))) == TEXT


@pytest.mark.parametrize("name", ["A.DOCX", "a.pptx"])
def test_damage_anywhere_gives_text_or_a_cause(name):
    chance, causes = random.Random(0), set()
    for _ in range(40):
        data = bytearray(FILES[name])
        data[-chance.randrange(1, 3000)] ^= 0xFF
        try:
            assert plain_text(name, bytes(data)) == TEXT
        except Unreadable as error:
            causes.add(error.cause)
    assert Cause.CORRUPT in causes


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r", "  \n"])
def test_front_matter_is_left_out_however_the_lines_end(line_end):
    assert document_text("a.md", "---\ntitle: x\n---\n# Loops\0".replace("\n", line_end).encode()) == "# Loops"
