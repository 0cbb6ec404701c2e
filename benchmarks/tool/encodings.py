"""Libraries that detect a file's encoding, on short surveys: python -m benchmarks.tool.encodings COURSERA

It needs chardet, which CourseLens does not install.
"""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import chardet
import charset_normalizer
import regex
import typer

from benchmarks.measure import print_table
from lti_tool.core.decoding import decode
from training.comments.public import read_dataset

SCRIPTS = {"cp1252": r"[à-ÿ]", "cp1251": r"\p{Cyrillic}", "gb18030": r"\p{Han}"}
LIBRARIES: dict[str, Callable[[bytes], str]] = {
    "turbohtml": decode,
    "chardet": lambda data: data.decode(chardet.detect(data)["encoding"] or "utf-8", "replace"),
    "charset-normalizer": lambda data: str(charset_normalizer.from_bytes(data).best()),
}


def surveys(reviews: Sequence[str], encoding: str) -> Iterator[str]:
    """Three real reviews to a file, under an English heading."""
    written = [text for text in reviews if regex.search(SCRIPTS[encoding], text)]
    fitting = [text for text in written if text.encode(encoding, "ignore").decode(encoding) == text]
    for start in range(0, len(fitting) - 2, 3):
        yield "\n".join(["Your comments", *fitting[start : start + 3]])


def main(coursera: Path) -> None:
    reviews = [" ".join(row["text"].split()) for row in read_dataset(coursera) if row["split"] == "train"]
    rows = []
    for encoding in SCRIPTS:
        files = list(surveys(reviews, encoding))
        right = (sum(read(text.encode(encoding)) == text for text in files) for read in LIBRARIES.values())
        rows.append((encoding, len(files), *right))
    print_table(("Encoding", "Files", *LIBRARIES), rows)


if __name__ == "__main__":
    typer.run(main)
