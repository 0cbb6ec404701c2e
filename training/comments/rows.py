"""The public training rows, with a target for each output that their labels say something about."""

import csv
import gzip
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from engines.comments.records import OUTPUTS

UNKNOWN = float("nan")

# Nobody has labelled suggestions in these sets. A comment without any such wording is taken not to make one.
_MAY_SUGGEST = re.compile(
    r"should|could|would|wish|suggest|please|hope|need|maybe|perhaps|more|less|better|improve|add\b|[^\x00-\x7f’]",
    re.IGNORECASE,
)
_SUGGESTS = re.compile(
    r"would (?:be|have been) (?:even |much )?(?:better|nice|great|helpful|good) (?:if|to)"
    r"|i (?:would )?suggest (?:that|add)"
    r"|(?:my|one|only) suggestion|please (?:add|make|provide|include|fix|update)|could (?:use|be improved by)"
    r"|there should be|should (?:include|provide|add|have more)|i wish (?:there|it|the)",
    re.IGNORECASE,
)
_CONTRAST = re.compile(r"\b(?:but|however|although|though|a bit|too|unfortunately|except|pero|mas|но)\b", re.IGNORECASE)
_MAY_SUGGEST_VI = re.compile(r"nên|cần|mong|đề nghị|hy vọng|hi vọng|muốn|hãy|thêm|hơn|có thể|nếu|phải|giảm|tăng")
_SUGGESTS_VI = re.compile(r"^(?:thầy |cô |giảng viên |em |nhà trường |trường )?(?:nên|cần|mong|đề nghị|hy vọng|hãy) ")


@dataclass(frozen=True)
class TrainingRow:
    text: str
    targets: tuple[float, ...]
    """For each of OUTPUTS, a probability or UNKNOWN."""
    source: str
    praise: bool = False

    def target(self, output: str) -> float:
        return self.targets[OUTPUTS.index(output)]


def read_dataset(folder: Path) -> list[dict[str, str]]:
    """The rows of the folder's comments.csv or comments.csv.gz that have a text."""
    path = next(folder.glob("comments.csv*"))
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8", newline="") as file:
        return [row for row in csv.DictReader(file) if row["text"].strip()]


def public_rows(data: Path, held_out: str | None = None) -> Iterator[TrainingRow]:
    """Only the `train` rows of these four sets may be used, less the fold that is held out to validate on."""
    for source, convert in [
        ("coursera", _review),
        ("uit_vsfc", _feedback),
        ("forum_urgency", _post),
        ("youtube_spam", _video_comment),
    ]:
        for row in read_dataset(data / source):
            if row["split"] == "train" and row.get("fold", "") != held_out:
                known = {"junk": 0.0, "urgent": 0.0, "abusive": 0.0, "distress": 0.0} | convert(row)
                targets = tuple(known.get(output, UNKNOWN) for output in OUTPUTS)
                yield TrainingRow(row["text"], targets, source, praise=known.get("complaint") == known["junk"] == 0)


def _review(row: dict[str, str]) -> dict[str, float]:
    stars, text = int(row["stars"]), row["text"]
    # Stars say little about a complaint in a review that is happy overall, so its wording decides whether to guess.
    has_contrast = bool(_CONTRAST.search(text))
    happy = not has_contrast and (len(text) < 200 or text.isascii() if stars == 5 else stars == 4 and len(text) < 25)
    four_stars = 0.85 if has_contrast and stars == 4 else UNKNOWN
    return {
        "negative": [1, 0.95, 0.25, 0.01, 0][stars - 1],
        "complaint": 0 if happy else [1, 1, 0.9 if len(text) > 40 else UNKNOWN, four_stars, UNKNOWN][stars - 1],
        "suggestion": 1
        if _SUGGESTS.search(text)
        else UNKNOWN
        if _MAY_SUGGEST.search(text) and not (happy and len(text) < 100)
        else 0,
        "urgent": 0 if stars > 2 else 0.05,
    }


def _feedback(row: dict[str, str]) -> dict[str, float]:
    text, negative = row["text"], float(row["negative"])
    neutral = row["sentiment"] == "neutral"
    unsure = _MAY_SUGGEST_VI.search(text) and row["sentiment"] != "positive"
    return {
        "negative": negative,
        "complaint": UNKNOWN if neutral else negative,
        "suggestion": 1 if _SUGGESTS_VI.search(text) else UNKNOWN if unsure else 0,
        "junk": UNKNOWN if neutral else 0,
    }


def _post(row: dict[str, str]) -> dict[str, float]:
    return {"urgent": float(np.interp(float(row["urgency"]), [1, 2, 3, 4, 5, 6], [0, 0.02, 0.12, 0.35, 0.9, 1]))}


def _video_comment(row: dict[str, str]) -> dict[str, float]:
    advert = {"negative": 0.0, "complaint": 0.0, "suggestion": 0.0} if row["junk"] == "1" else {}
    return {"junk": float(row["junk"]), "abusive": UNKNOWN} | advert
