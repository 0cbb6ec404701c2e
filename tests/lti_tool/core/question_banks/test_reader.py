import pytest

from engines.errors import UserError
from lti_tool.core.question_banks import limits
from lti_tool.core.question_banks.reader import read_bank
from lti_tool.core.question_banks.records import Format
from support.questions import answer, question, quiz, zipped

STEM = "Où est le café préféré de l'élève, à côté du théâtre ?"
SOURCES = {
    Format.MOODLE_XML: quiz(question("multichoice", STEM, answer("Ici"), answer("Là", 0), shuffleanswers=1)),
    Format.GIFT: f"// Questions\n\n{STEM} {{\n=Ici\n~Là\n}}\n",
    Format.AIKEN: f"{STEM}\nA. Ici\nB. Là\nANSWER: A\n",
}
LAUGHS = '<?xml version="1.0"?><!DOCTYPE a [<!ENTITY a "ha"><!ENTITY b "&a;&a;">]>'


@pytest.mark.parametrize("source", SOURCES)
def test_the_format_is_found_however_the_file_was_saved(read, source):
    text = SOURCES[source]
    clean = read(text)
    assert (clean.format, clean.questions[0].text) == (source, STEM)
    for encoding in ("utf-8-sig", "utf-16", "cp1252"):
        assert read(("\n" + text).replace("\n", "\r\n").encode(encoding)) == clean
    assert read(zipped({"questions.txt": text})) == clean


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "is empty"),
        (b"name,mark\nAda,7\n", "not in a format"),
        (b"%PDF-1.7 {=a}", "a document or a backup"),
        (b"<quiz></quiz>", "holds no questions"),
        (b"PK\x03\x04 cut short", "damaged"),
        (zipped({"word/document.xml": "<a/>", "b.xml": "<b/>"}), "holds no Canvas quiz"),
        (f"{LAUGHS}<quiz>&b;</quiz>".encode(), "XML entities"),
        (zipped({"a.xml": f"{LAUGHS}<questestinterop>&b;</questestinterop>"}), "XML entities"),
        (zipped({"a.xml": " " * 2**21}), "more than 1 MB of text"),
        (zipped({"a.xml": "<questestinterop>" + "<a/>" * 2000}), "1,000 XML tags"),
        (b"?{T}\n\n" * 11, "more than 10 questions"),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_a_file_that_can_not_be_read_is_refused_with_the_cause(read, monkeypatch, content, message):
    for name, value in {"MAX_TEXT_BYTES": limits.MB, "MAX_XML_TAGS": 1000, "MAX_QUESTIONS": 10}.items():
        monkeypatch.setattr(limits, name, value)
    with pytest.raises(UserError, match=message):
        read(content)


def test_a_bank_is_read_in_a_process_with_a_time_limit(monkeypatch):
    assert len(read_bank(SOURCES[Format.GIFT].encode()).questions) == 1
    monkeypatch.setattr(limits, "MAX_SECONDS", 0.05)
    with pytest.raises(UserError, match=r"big\.gift was not imported.*too much time"):
        read_bank(b"?{T}\n\n" * 15_000, "big.gift")
