"""Reading the model-written, model-labelled text. LABELS.md describes the format."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path

from engines.comments.heads import ASKS
from engines.comments.records import OUTPUTS
from engines.comments.taxonomy import GENERAL, POINTS, TOPICS, Stance
from training.comments.rows import Question, Row

FOLDER = Path(__file__).parent
REVIEW = Question(asks=frozenset({"review"}))

_SOURCES = ("peer", "phrases", "forum", "points", "typical")
_LABEL = re.compile(r"([a-z.]+)([-+>=]+)")
_STANCES = {"+": Stance.PRAISE, "-": Stance.COMPLAINT, ">": Stance.SUGGESTION, "=": Stance.MENTION}
_OUTPUT_OF = {"neg": "negative", "problem": "complaint"}
_UNKNOWN_TOPIC = "unknown"
# A reviewer who asks for a change often implies a fault, without stating one.
_IMPLIED_PROBLEM = 0.35


def labelled_lines(path: Path) -> Iterator[tuple[str, str]]:
    """What stands before and after the bar, on each line."""
    for line in filter(None, path.read_text(encoding="utf-8").split("\n")):
        before, _, after = line.partition(" " if line.startswith("?") else " | ")
        yield before, after


def questions() -> dict[str, Question]:
    found = {}
    for labels, text in labelled_lines(FOLDER / "questions.txt"):
        words = frozenset(labels.split()) - {"open"}
        if not words <= {*ASKS, *TOPICS}:
            raise ValueError(f"Unknown label: {labels} | {text}")
        found[text] = Question(text, words.intersection(ASKS), words.intersection(TOPICS))
    return found


def written_rows(folder: Path = FOLDER / "text") -> Iterator[Row]:
    known: Mapping[str, Question] = questions()
    for path in sorted(folder.glob("*.txt")):
        source = next((kind for kind in _SOURCES if kind in path.stem.split("-")), "survey")
        question = REVIEW if source == "peer" else Question()
        for labels, text in labelled_lines(path):
            if labels != "?":
                yield replace(labelled(text, labels, source), question=question, language=path.stem.split("-")[0])
            elif source != "peer":
                question = known.get(text, Question(text))


def labelled(text: str, labels: str, source: str) -> Row:
    flags = dict.fromkeys(OUTPUTS, 0.0)
    points: dict[str, frozenset[Stance]] = {}
    for label in labels.split():
        if match := _LABEL.fullmatch(label):
            point = f"{GENERAL}.other" if match[1] == GENERAL else match[1]
            points[point] = points.get(point, frozenset()) | {_STANCES[sign] for sign in match[2]}
            flags |= dict.fromkeys(points[point] - {Stance.MENTION}, 1.0)
        elif label != "neutral":
            flags[_OUTPUT_OF.get(label, label)] = 1.0
    if unknown := (points.keys() - {*POINTS, _UNKNOWN_TOPIC}) | (flags.keys() - {*OUTPUTS, "sarcasm"}):
        raise ValueError(f"Unknown label {unknown}: {text}")

    if source == "forum":
        return Row(text, source, {output: flags[output] for output in ("urgent", "junk", "abusive", "nothing")})
    if source == "peer":
        flags["complaint"] = max(flags["complaint"], _IMPLIED_PROBLEM * flags["suggestion"])
    unlabelled = ["urgent", "name"] if source == "peer" else ["specific", "cheating"]
    # Distress is urgent whatever the model says, and whatever is negative is a complaint.
    unlabelled += ["urgent"] * (flags["distress"] > flags["urgent"])
    unlabelled += ["complaint"] * (flags["negative"] > flags["complaint"] and source != "peer")
    unlabelled += ["name"] * (_UNKNOWN_TOPIC in points)
    has_topics = source != "peer" and _UNKNOWN_TOPIC not in points
    return Row(
        text, source, {key: flags[key] for key in flags if key not in unlabelled}, points if has_topics else None
    )
