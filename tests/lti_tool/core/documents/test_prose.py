"""Every format gives prose alone, with its headings and emphasis marked."""

import io
import json

import docx
import pptx
import pytest
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from reportlab.pdfgen.canvas import Canvas

from lti_tool.core.documents.html import html_text
from lti_tool.core.documents.reader import document_text
from support.documents import saved, slides_file

PROSE = "# Heaps\nA **binary heap** holds n keys, so a for loop will do."
MARKDOWN = "A **binary heap** holds $n$ keys, so a `for` loop will do.\n\n$$\nheight = \\log n\n$$\n"
CHUNK = "```{r setup}\nlibrary(heaps)\n\n# grow it\n```\n"
SOURCES = {
    "a.md": f"---\nauthor: Someone\n---\n# Heaps {{#heaps}}\n{MARKDOWN}\n    indented code\n\n<https://example.org/heap>",
    "a.Rmd": f'---\ntitle: "Heaps"\noutput: html_document\n---\n{CHUNK}\n---\nclass: center\n\n.left[\n{MARKDOWN}]',
    "a.qmd": f"## Heaps\n\n::: {{.callout-note}}\n{MARKDOWN}:::\n\n{CHUNK}\n{{{{< include other.qmd >}}}}",
    "a.ipynb": json.dumps(
        {
            "cells": [
                {"cell_type": "markdown", "source": ["# Heaps\n", "```\nnever closed"]},
                {"cell_type": "code", "source": "push(heap)", "outputs": [{"text": "some output"}]},
                {"cell_type": "markdown", "source": MARKDOWN},
            ]
        }
    ),
    "a.rst": "Heaps\n=====\n\n:Author: Someone\n\nA :term:`binary heap` holds :math:`n` keys,\nso a ``for`` "
    "loop will do.\n\n.. code-block:: python\n\n   push(heap)\n\n.. math:: height = n\n\n>>> pop(heap)\n",
    "a.tex": "\\documentclass{beamer}\\author{Someone}\\begin{document}\n\\begin{frame}[fragile]{Heaps}\\label{heaps}\n"
    "A \\emph{binary heap}\\index{heap} holds $n$ keys, % a remark\nso a \\verb|for| loop will do.\n\\[ height = n \\]"
    "\\begin{lstlisting}\nwhile (more) { push($heap);\n\\end{lstlisting}\\end{frame}\\end{document} a draft",
    "a.html": "<nav>Home</nav><h2>Heaps</h2><p>A <b><i>binary</i> </b><dfn>heap</dfn> holds \\(n\\) keys, so a "
    "<code>for</code> loop will do.<pre>push(heap)</pre><p>$$height = n$$<p><math display=block><mi>height</math>",
}


@pytest.mark.parametrize("name", SOURCES)
def test_markup_gives_its_prose(name):
    assert document_text(name, SOURCES[name].encode()) == PROSE


@pytest.mark.parametrize(
    ("name", "source", "text"),
    [
        ("a.md", r"With $\alpha$ fixed, $\text{speed} = \frac{a}{b}$ grows.", "With α fixed, … grows."),
        ("a.md", "It costs $5, or $10 with tax.", "It costs $5, or $10 with tax."),
        ("a.md", "Ask a@example.org (https://example.org/a_b).", "Ask …."),
        ("a.md", "**栈（stack）**是线性表。\n\n```c\nint top;\n```", "**栈（stack）**是线性表。"),
        ("a.md", "Heap\n: A kind of tree.\n\n!!! note\n    Keep it full.", "**Heap**\nA kind of tree.\nKeep it full."),
        ("a.md", "```{note}\nA *leaf:* no child.\n```", "A **leaf**: no child."),
        ("a.md", "- Heaps\n- ::: {glue} plot\n  :doc: other.md\n  :::", "Heaps"),
        ("a.Rmd", "The mean is `r mean(x)` here [@key].", "The mean is … here."),
        ("a.html", "<p># of ways is <code>2**n</code> in all", "#\xa0of ways is 2∗∗n in all"),
        ("a.html", '<p>Let <img class=equation_image data-equation-content="\\pi"> be', "Let π be"),
        (
            "a.html",
            f"<b>{'Read all of this. ' * 4}<br>Heap</b>",
            f"{'Read all of this. ' * 3}Read all of this.\n**Heap**",
        ),
        ("a.txt", "PROFESSOR: A [INAUDIBLE] heap.\n[00:01:02] DNA: a chain.\nPage 3 of 9", "A heap.\nDNA: a chain."),
        ("a.tex", "\\label{open\n\\section{Trees}\\end{x}} Caf\\'e {\\bf roots}", "# Trees\nCafé **roots**"),
        ("a.tex", "\\newglossaryentry{x}\n{name=Leaf,\ndescription={No child, yet.}}", "**Leaf**\nNo child, yet."),
        ("a.rst", ".. glossary::\n   :sorted:\n\n   Leaf\n      No child.", "**Leaf**\nNo child."),
        (
            "a.srt",
            "1\n00:00:01,000 --> 00:00:02,000\nAda Obi: A <i>binary</i>\n\n"
            "2\n00:00:02,000 --> 00:00:03,000\nAda Obi: heap [COUGH] is full. So\n>> is this.\n",
            "A binary heap is full.\nSo is this.",
        ),
        (
            "a.vtt",
            "WEBVTT\n\nNOTE draft\n\n00:01.000 --> 00:02.000 align:start\n<v Ada>二叉\n\n"
            "cue-2\n00:02.000 --> 00:03.000\n二叉\n堆是树。\n",
            "二叉堆是树。",
        ),
    ],
)
def test_a_sentence_still_reads(name, source, text):
    assert document_text(name, source.encode()) == text


@pytest.mark.parametrize(
    ("name", "source"),
    [
        ("a.rst", ".. include:: PATH\n\n.. raw:: html\n   :file: PATH\n\n.. csv-table::\n   :file: PATH\n\nHeaps"),
        ("a.tex", "\\input{PATH}\\include{PATH}\\lstinputlisting{PATH}Heaps"),
        ("a.qmd", "{{< include PATH >}}\n\n```{r child='PATH'}\n```\nHeaps"),
    ],
)
def test_no_other_file_is_read(tmp_path, name, source):
    other = tmp_path / "other.tex"
    other.write_text("The answers")
    assert document_text(name, source.replace("PATH", str(other)).encode()) == "Heaps"


def test_an_answer_or_a_question_gets_no_marks_and_keeps_its_code():
    assert html_text("<h1>Too <b>fast</b></h1><pre>x = 1</pre>") == "Too fast\nx = 1"


def test_word():
    document = docx.Document()
    document.sections[0].header.paragraphs[0].text = "Algorithms, autumn"
    document.add_heading("Heaps", 2)
    paragraph = document.add_paragraph("A ")
    paragraph.add_run("bin").bold = True
    paragraph.add_run("ary heap ", "Emphasis")
    paragraph.add_run("holds ").bold = False
    paragraph._p.append(parse_xml(f"<m:oMath {nsdecls('m')}><m:r><m:t>n</m:t></m:r></m:oMath>"))
    paragraph.add_run(" keys, so a ")
    paragraph.add_run("for").font.name = "Consolas"
    paragraph.add_run(" loop will do.")
    document.add_paragraph().add_run("push the heap").font.name = "Courier New"
    document.add_paragraph()._p.append(parse_xml(f"<m:oMathPara {nsdecls('m')}><m:t>height</m:t></m:oMathPara>"))
    assert document_text("a.docx", saved(document)) == PROSE


def test_slides():
    topics = ["Heaps", "Tries", "Lists", "Trees"]
    deck = pptx.Presentation(io.BytesIO(slides_file(*((topic, f"{topic} hold keys") for topic in topics))))
    for slide in deck.slides:
        slide.shapes.add_textbox(0, 0, 9, 9).text = "School of Computing"
        slide.placeholders[1].text_frame.paragraphs[0].runs[0].font.italic = True
    footer = deck.slides[0].shapes.add_textbox(0, 0, 9, 9)
    footer.text = "Autumn term"
    footer.element.xpath(".//p:nvPr")[0].append(footer.element.makeelement(pptx.oxml.ns.qn("p:ph"), type="ftr"))
    assert document_text("a.pptx", saved(deck)) == "\n".join(f"# {each}\n**{each} hold keys**" for each in topics)


def test_pdf():
    canvas = Canvas(io.BytesIO())

    def write(height, *runs, size=10):
        text = canvas.beginText(50, height)
        for font, words in runs:
            text.setFont(font, size)
            text.textOut(words)
        canvas.drawText(text)

    for number, head in enumerate(["Priority queues", "Priority queues", "Summary"], 1):
        write(800, ("Helvetica", f"{head} {number}"))
        if number == 1:
            write(740, ("Helvetica-Bold", "Heaps"), size=16)
            write(
                600,
                ("Helvetica", "A "),
                ("Helvetica-Oblique", "binary heap"),
                ("Helvetica", " holds n keys, "),
                ("Helvetica", "so a "),
                ("Courier", "for"),
                ("Helvetica", " loop will"),
            )
            write(588, ("Helvetica", "do."))
            write(560, ("Courier", "push the heap"))
            write(540, ("Helvetica", "h = log(n) + 1"))
        write(40, ("Helvetica", str(number)))
        canvas.showPage()
    assert document_text("a.pdf", canvas.getpdfdata()) == PROSE
