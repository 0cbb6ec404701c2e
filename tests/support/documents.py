"""Small course files, made in memory."""

import io

import docx
import pptx
from PIL import Image
from reportlab.lib.utils import ImageReader
from reportlab.pdfgen.canvas import Canvas


def saved(document):
    buffer = io.BytesIO()
    document.save(buffer)
    return buffer.getvalue()


def word_file(*paragraphs):
    document = docx.Document()
    for paragraph in paragraphs:
        document.add_paragraph(paragraph)
    return saved(document)


def slides_file(*slides):
    """Each slide is a title and a body."""
    deck = pptx.Presentation()
    for title, body in slides:
        slide = deck.slides.add_slide(deck.slide_layouts[1])
        slide.shapes.title.text, slide.placeholders[1].text = title, body
    return saved(deck)


def pdf_file(*pages, password=None, picture=False):
    canvas = Canvas(io.BytesIO(), encrypt=password)
    for page in pages:
        if picture:
            canvas.drawImage(ImageReader(Image.new("L", (8, 8))), 0, 0, 500, 700)
        for number, line in enumerate(page.splitlines()):
            canvas.drawString(50, 780 - 16 * number, line)
        canvas.showPage()
    return canvas.getpdfdata()
