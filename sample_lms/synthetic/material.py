"""The notes as pages, a book and files, with one page that is hidden and one file that holds no text."""

import io

import docx
import pypdfium2
from markdown_it import MarkdownIt

from sample_lms.school.material import Book, Chapter, File, FileResource, Folder, Page
from sample_lms.school.records import Activity
from sample_lms.synthetic.cohort import Cohort
from sample_lms.synthetic.lecture_notes import NOTES


def add_material(cohort: Cohort) -> None:
    new_id, html = cohort.school.new_id, MarkdownIt().render

    def pages(section: int, *titles: str, visible: bool = True) -> list[Activity]:
        return [
            Page(id=new_id(), module_id=new_id(), title=each, section=section, html=html(NOTES[each]), visible=visible)
            for each in titles
        ]

    def file_resource(section: int, title: str, file: File) -> FileResource:
        return FileResource(id=new_id(), module_id=new_id(), title=title, section=section, files=[file])

    titles = ("Functions", "Return values", "Scope", "The call stack", "Recursion")
    chapters = [Chapter(new_id(), title, html(NOTES[title])) for title in titles]
    notes = [
        File(f"{number} {title}.md", f"# {title}\n{NOTES[title]}".encode())
        for number, title in enumerate(("Binary search", "Merge sort"), 1)
    ]
    cohort.course.activities[:0] = [
        *pages(1, "Variables", "Data types", "Expressions and operators", "Strings"),
        *pages(1, "Boolean expressions", "If statements"),
        *pages(2, "While loops", "For loops", "Lists", "Indexes and slices"),
        file_resource(2, "Photos of the whiteboard", File("whiteboard.pdf", _scan())),
        Book(id=new_id(), module_id=new_id(), title="A handbook of functions", section=3, chapters=chapters),
        *pages(4, "Linear search", "Time complexity"),
        file_resource(4, "Sorting", File("sorting.docx", _word_file("Sorting"))),
        Folder(id=new_id(), module_id=new_id(), title="Divide and conquer", section=4, files=notes),
        *pages(4, "Model answers for the final exam", visible=False),
    ]


def _word_file(title: str) -> bytes:
    document, saved = docx.Document(), io.BytesIO()
    document.add_heading(title)
    for text in NOTES[title].split("\n\n"):
        paragraph = document.add_paragraph()
        for place, run in enumerate(" ".join(text.split()).split("**")):
            paragraph.add_run(run).bold = place % 2 == 1
    document.save(saved)
    return saved.getvalue()


def _scan() -> bytes:
    """A page that is one grey picture."""
    saved, size = io.BytesIO(), (595, 842)
    with pypdfium2.PdfDocument.new() as document:
        bitmap = pypdfium2.PdfBitmap.new_native(8, 8, pypdfium2.raw.FPDFBitmap_BGR)
        bitmap.fill_rect((230, 230, 230, 255), 0, 0, 8, 8)
        page, picture = document.new_page(*size), pypdfium2.PdfImage.new(document)
        picture.set_bitmap(bitmap)
        picture.set_matrix(pypdfium2.PdfMatrix().scale(*size))
        page.insert_obj(picture)
        page.gen_content()
        document.save(saved)
    return saved.getvalue()
