"""PDF as text. PDFium runs in a process of its own, because a small file can make it take all memory or never end."""

import resource
import subprocess
import sys
from collections import Counter
from contextlib import suppress
from pathlib import Path

from lti_tool.core.documents.errors import Cause, Unreadable
from lti_tool.core.documents.lines import unwrapped

MAX_PAGES = 5000
MAX_SECONDS = 180
MAX_MEMORY = 1500 * 2**20
_REFUSED = 3
# Python imports from the working folder, so that must not be the course's.
_PACKAGES = Path(__file__).parents[2]
# A scan may still carry a stamp or a page number as text.
_LETTERS_ON_A_SCAN = 20


def pdf_text(data: bytes) -> str:
    try:
        command = [sys.executable, "-m", __name__]
        done = subprocess.run(command, input=data, capture_output=True, timeout=MAX_SECONDS, cwd=_PACKAGES)
    except subprocess.TimeoutExpired:
        raise Unreadable(Cause.TOO_LARGE) from None
    if done.returncode == _REFUSED:
        raise Unreadable(Cause(done.stdout.decode()))
    if done.returncode < 0:
        # PDFium aborts when it reaches the memory limit.
        raise Unreadable(Cause.TOO_LARGE)
    done.check_returncode()
    return done.stdout.decode()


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
    except MemoryError:
        raise Unreadable(Cause.TOO_LARGE) from None
    pages = _without_running_heads(pages)
    if any(has_picture) and all(len(_letters(page)) < _LETTERS_ON_A_SCAN for page in pages):
        raise Unreadable(Cause.SCANNED)
    return "\n".join(filter(None, map(unwrapped, pages)))


def _letters(text: str) -> str:
    return "".join(filter(str.isalpha, text))


def _without_running_heads(pages: list[str]) -> list[str]:
    """A line that is on most pages, whatever its numbers, stays on the first alone."""
    counts = Counter(line for page in pages for line in set(map(_letters, page.splitlines())))
    heads = {line for line, count in counts.items() if count >= max(4, 0.8 * len(pages))}
    return pages[:1] + [
        "\n".join(line for line in page.splitlines() if _letters(line) not in heads) for page in pages[1:]
    ]


if __name__ == "__main__":
    with suppress(ValueError):  # macOS refuses this limit.
        resource.setrlimit(resource.RLIMIT_AS, (MAX_MEMORY, MAX_MEMORY))
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    try:
        sys.stdout.buffer.write(_read(sys.stdin.buffer.read()).encode(errors="replace"))
    except Unreadable as refusal:
        sys.stdout.write(refusal.cause)
        sys.exit(_REFUSED)
