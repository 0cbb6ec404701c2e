"""Every row that may be trained on."""

from pathlib import Path

from training.comments.public import alarm_rows, course_rows, read_dataset
from training.comments.rows import Row, letters
from training.comments.written import FOLDER, written_rows

HELD_OUT_TEXT = FOLDER.parents[1] / "benchmarks" / "comments" / "held_out"

_TESTED_SETS = ("coursera", "uit_vsfc", "forum_urgency", "youtube_spam", "edurabsa", "oats")
# Sets remove names in different ways, so a review that starts or ends like a test row of another set is taken for it.
_MATCHING_LETTERS = 50


def permitted_rows(data: Path) -> list[Row]:
    """Less any that is a test row elsewhere, as some of Coursera's are in OATS."""
    tests = [
        (name, row["text"]) for name in _TESTED_SETS for row in read_dataset(data / name) if row["split"] == "test"
    ]
    tests += [("held out", row.text) for row in written_rows(HELD_OUT_TEXT)]
    tested_in = {end: name for name, text in tests for end in _ends(text)}
    return [
        row
        for row in (*written_rows(), *course_rows(data), *alarm_rows(data))
        if all(tested_in.get(end, row.source) == row.source for end in _ends(row.text))
    ]


def _ends(text: str) -> tuple[str, str]:
    key = letters(text)
    return key[:_MATCHING_LETTERS], key[-_MATCHING_LETTERS:]
