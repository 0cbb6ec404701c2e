"""PDF as text."""

from collections import Counter

from lti_tool.core.documents.errors import Cause, Unreadable
from lti_tool.core.documents.limited import within_limits
from lti_tool.core.documents.lines import unwrapped

MAX_PAGES = 5000
MAX_SECONDS = 180
# A scan may still carry a stamp or a page number as text.
_LETTERS_ON_A_SCAN = 20


def pdf_text(data: bytes) -> str:
    return within_limits(_read, data, MAX_SECONDS)


def _read(data: bytes) -> str:
    import pypdfium2 as pdfium

    try:
        document = pdfium.PdfDocument(data)
        if len(document) > MAX_PAGES:
            raise Unreadable(Cause.TOO_LARGE)
        pages, has_picture = [], []
        for page in document:
            pages.append(page.get_textpage().get_text_range())
            has_picture.append(any(page.get_objects(filter=[pdfium.raw.FPDF_PAGEOBJ_IMAGE])))
            page.close()
    except pdfium.PdfiumError as error:
        locked = error.err_code in (pdfium.raw.FPDF_ERR_PASSWORD, pdfium.raw.FPDF_ERR_SECURITY)
        raise Unreadable(Cause.ENCRYPTED if locked else Cause.CORRUPT) from None
    pages = _without_running_heads(pages)
    if any(has_picture) and all(len(_letters(page)) < _LETTERS_ON_A_SCAN for page in pages):
        raise Unreadable(Cause.SCANNED)
    # A broken font can give half of a surrogate pair, which can't be stored.
    return "\n".join(filter(None, map(unwrapped, pages))).encode(errors="replace").decode()


def _letters(text: str) -> str:
    return "".join(filter(str.isalpha, text))


def _without_running_heads(pages: list[str]) -> list[str]:
    """A line that is on most pages, whatever its numbers, stays on the first alone."""
    counts = Counter(line for page in pages for line in set(map(_letters, page.splitlines())))
    heads = {line for line, count in counts.items() if count >= max(4, 0.8 * len(pages))}
    return pages[:1] + [
        "\n".join(line for line in page.splitlines() if _letters(line) not in heads) for page in pages[1:]
    ]
