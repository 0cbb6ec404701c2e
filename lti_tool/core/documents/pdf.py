"""PDF as marked text."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby

from lti_tool.core.documents.errors import Cause, Unreadable
from lti_tool.core.documents.fonts import MOSTLY_MONOSPACED
from lti_tool.core.documents.formulas import is_formula
from lti_tool.core.documents.limited import within_limits
from lti_tool.core.documents.lines import joined, unwrapped
from lti_tool.core.documents.marks import heading, unmarked
from lti_tool.core.documents.pdf_lines import Line, page_lines

MAX_PAGES = 5000
MAX_SECONDS = 180
# A scan may still carry a stamp or a page number as text.
_LETTERS_ON_A_SCAN = 20
_LARGE_TYPE, _MARGIN = 1.15, 0.15
_MAX_HEADING_LINES, _SLIDE_COLUMN = 3, 25


def pdf_text(data: bytes) -> str:
    return within_limits(_read, data, MAX_SECONDS)


def _read(data: bytes) -> str:
    import pypdfium2 as pdfium

    try:
        document = pdfium.PdfDocument(data)
        if len(document) > MAX_PAGES:
            raise Unreadable(Cause.TOO_LARGE)
        pages, has_picture, is_slide = [], [], []
        for page in document:
            pages.append(list(page_lines(page)))
            has_picture.append(any(page.get_objects(filter=[pdfium.raw.FPDF_PAGEOBJ_IMAGE])))
            is_slide.append(page.get_width() > page.get_height())
            page.close()
    except pdfium.PdfiumError as error:
        locked = error.err_code in (pdfium.raw.FPDF_ERR_PASSWORD, pdfium.raw.FPDF_ERR_SECURITY)
        raise Unreadable(Cause.ENCRYPTED if locked else Cause.CORRUPT) from None
    pages = _without_code_and_formulas(pages)
    sizes = Counter[float]()
    for line in (line for lines in pages for line in lines):
        sizes[line.size] += len(line.letters)
    large = _LARGE_TYPE * max(sizes, key=sizes.__getitem__, default=0)
    pages = _without_running_heads(pages, large)
    if any(has_picture) and all(_letters(lines) < _LETTERS_ON_A_SCAN for lines in pages):
        raise Unreadable(Cause.SCANNED)
    return "\n".join(block for each in zip(pages, is_slide, strict=True) for block in _blocks(*each, large))


def _letters(lines: Sequence[Line]) -> int:
    return sum(len(line.letters) for line in lines)


def _without_code_and_formulas(pages: list[list[Line]]) -> list[list[Line]]:
    lines = [line for page in pages for line in page]
    is_typed = _letters([line for line in lines if line.is_monospaced]) > MOSTLY_MONOSPACED * _letters(lines)

    def is_prose(line: Line) -> bool:
        return (is_typed or not line.is_monospaced) and not line.is_mathematical and not is_formula(unmarked(line.text))

    return [list(filter(is_prose, page)) for page in pages]


def _without_running_heads(pages: list[list[Line]], large: float) -> list[list[Line]]:
    """A line goes if it is on most pages, whatever its numbers, or in a part of the margin where lines repeat.

    The second rule finds a head that names the section, and so may be on one page only.
    """

    def place(line: Line) -> int | None:
        return round(200 * line.height) if line.size < large and not _MARGIN < line.height < 1 - _MARGIN else None

    anywhere = Counter(letters for page in pages for letters in {line.letters for line in page})
    placed = Counter(each for page in pages for each in {(place(line), line.letters) for line in page})
    repeats = Counter[int | None]()
    for (at, letters), count in placed.items():
        repeats[at] += count if at is not None and letters and count > 1 else 0

    def is_running(line: Line, number: int) -> bool:
        is_everywhere = anywhere[line.letters] >= max(4, 0.8 * len(pages)) and (number > 0 or place(line) is not None)
        return is_everywhere or repeats[place(line)] >= max(2, 0.4 * len(pages))

    return [[each for each in page if each.letters and not is_running(each, at)] for at, page in enumerate(pages)]


def _blocks(lines: Sequence[Line], is_slide: bool, large: float) -> Iterator[str]:
    """Large type is a heading. A slide has many sizes, and only its largest is."""
    least = max([large, *(line.size for line in lines if is_slide)])
    for size, run in groupby(lines, lambda line: line.size if line.size >= least > 0 else 0):
        texts = [line.text for line in run]
        if size and len(texts) <= _MAX_HEADING_LINES:
            yield heading(joined(map(unmarked, texts)))
        else:
            yield unwrapped("\n".join(texts), _SLIDE_COLUMN) if is_slide else unwrapped("\n".join(texts))
