"""Data augmentation: one epoch's rows, with other questions, typing slips, and new comments made by joining rows."""

import random
import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from math import isnan

from engines.comments.cleaning import clauses
from engines.comments.records import OUTPUTS
from engines.comments.taxonomy import TOPICS, Stance
from training.comments.rows import UNKNOWN, Question, Row
from training.comments.written import REVIEW, labelled

_KEYBOARD = ["qwertyuiop", "asdfghjkl;", "zxcvbnm,./", "1234567890", "asdfjkl", "sdfghj", "фывапролдж"]
_WRITTEN = ("survey", "peer", "phrases", "forum")
# An answer of this many bytes means the same under any question.
_SELF_CONTAINED_BYTES = 50
_JOINED_SHARE = 0.08


def epoch(rows: Sequence[Row], rng: random.Random) -> list[Row]:
    chosen = sampled([row for row in rows if row.source not in ("points", "typical")], times_in_an_epoch, rng)
    chosen += [_keyboard_mashing(rng) for _ in range(150)]
    return chosen + list(_joined([row for row in rows if row.source in ("survey", "peer")], rng))


def sampled(rows: Sequence[Row], times_of: Callable[[Row], float], rng: random.Random) -> list[Row]:
    chosen = []
    for row in rows:
        times = times_of(row)
        chosen += [_varied(row, rng) for _ in range(int(times) + (rng.random() < times % 1))]
    return chosen


def times_in_an_epoch(row: Row) -> float:
    """The sets differ twentyfold in size, so the large ones are sampled, and what is rare is repeated."""
    match row.source:
        case "coursera":
            is_critical = row.flag("complaint") or row.flag("suggestion")
            return (1.3 if is_critical else 0.6) + 1.2 * (row.flag("negative") > 0.2)
        case "forum_urgency":
            return 1.5 if row.flag("urgent") > 0.3 else 0.5
        case "forum":
            return 0.6
        case "uit_vsfc":
            return 0.45
        case "cold":
            return 0.04
        case "convabuse":
            return 0.6 if row.flag("abusive") > 0.5 else 0.15
        case "sad":
            return 0.8 if row.flag("distress") else 0.15
        case "statements":
            return 0.15
        case "phrases":
            return 2
    return 1


def _varied(row: Row, rng: random.Random) -> Row:
    if row.source in (*_WRITTEN, "coursera", "sad", "statements"):
        row = replace(row, as_written=row.text)
    if row.source == "phrases":
        row = _as_an_answer(row, rng)
    elif row.source == "uit_vsfc":
        row = _as_typed_vietnamese(row, rng)
    elif row.source == "forum_urgency" and rng.random() < 0.5:
        row = replace(with_sentences_dropped(row, rng), as_written="")
    if row.source in (*_WRITTEN, "youtube_spam"):
        row = with_typos(row, rng)
    if row.question != REVIEW and len(row.text.encode()) >= _SELF_CONTAINED_BYTES and rng.random() < 0.25:
        row = replace(row, question=Question() if row.question.asks else _any_question(rng))
    # Neither "nothing to add" nor a remark on something else takes the topic of its question.
    is_definite = row.points is not None and "general.other" not in row.points and not row.question.topics
    if is_definite and rng.random() < (0.15 if row.points else 0.4):
        row = replace(row, question=replace(row.question, topics=frozenset([rng.choice(TOPICS[:-1])])))
    return row


def _any_question(rng: random.Random) -> Question:
    return Question(asks=frozenset(rng.choice([["praise"], ["complaint"], ["suggestion"], ["yes"], []])))


def _as_an_answer(phrase: Row, rng: random.Random) -> Row:
    """A bare phrase takes its stance from the question."""
    stance = rng.choice(list(Stance))
    flags = {**phrase.flags, stance: 1.0, "negative": float(stance is Stance.COMPLAINT)}
    if stance is Stance.SUGGESTION:
        flags |= {"complaint": UNKNOWN, "negative": UNKNOWN}
    points = {point: frozenset([stance]) for point in phrase.points or ()}
    return replace(phrase, flags=flags, points=points, question=Question(asks=frozenset([stance]) - {Stance.MENTION}))


def _joined(rows: Sequence[Row], rng: random.Random) -> Iterator[Row]:
    """Longer comments, which teach that one sentence is enough for a complaint or a cry for help."""
    pools = defaultdict(list)
    for row in rows:
        if _SELF_CONTAINED_BYTES <= len(row.text.encode()) < 160 and row.flag("junk") == row.flag("nothing") == 0:
            pools[row.source, row.language].append(row)
    for pool in pools.values():
        calm = [row for row in pool if row.flag("complaint") == row.flag("urgent") == 0] or pool
        for _ in range(round(2 * _JOINED_SHARE * len(pool))):
            chosen = [rng.choice(pool), *rng.choices(rng.choice([pool, calm]), k=rng.choice([1, 1, 2, 3]))]
            rng.shuffle(chosen)
            yield with_typos(_concatenate(chosen), rng)


def _concatenate(rows: Sequence[Row]) -> Row:
    def anywhere(output: str) -> float:
        targets = [row.flag(output) for row in rows]
        return 1 if 1 in targets else UNKNOWN if any(map(isnan, targets)) else 0

    bad = sum(row.flag("negative") == 1 for row in rows)
    good = sum(row.flag("praise") == 1 and row.flag("negative") == 0 for row in rows)
    overall = 0 if not bad or good > 2 * bad else UNKNOWN if good else 1
    points: dict[str, frozenset[Stance]] = defaultdict(frozenset)
    for row in rows:
        for point, stances in (row.points or {}).items():
            points[point] |= stances
    return Row(
        joined_text(rows),
        "joined",
        {output: anywhere(output) for output in OUTPUTS} | {"negative": overall},
        None if any(row.points is None for row in rows) else dict(points),
        REVIEW if rows[0].source == "peer" else Question(),
    )


def joined_text(rows: Iterable[Row]) -> str:
    return " ".join(row.text + "." * row.text[-1].isalnum() for row in rows)


def with_sentences_dropped(row: Row, rng: random.Random) -> Row:
    sentences = clauses(row.text)
    kept = [sentence for sentence in sentences if rng.random() < 0.75]
    return replace(row, text=" ".join(kept)) if len(kept) > 1 else row


def _as_typed_vietnamese(row: Row, rng: random.Random) -> Row:
    """That corpus has a space before each stop, and always ends with one. People seldom do, and some omit accents."""
    if rng.random() < 0.7:
        return row
    text = re.sub(r" ([.,!?])", r"\1", row.text).removesuffix(rng.choice([".", ""]))
    if rng.random() < 0.15:
        text = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", text)).replace("đ", "d")
    return replace(row, text=text or row.text)


def with_typos(row: Row, rng: random.Random) -> Row:
    """So that tidy punctuation and spelling tell the model nothing."""
    text = row.text
    if rng.random() < 0.5:
        text = (text.rstrip(".。!") or text) + rng.choice(["", "", ".", "!", "!!", "..."])
    if rng.random() < 0.15:
        text = re.sub(r"['’,]", "", text)
    if len(text) > 25 and rng.random() < 0.25:
        slip = rng.randrange(len(text))
        text = text[:slip] + text[slip + 1 :]
    return replace(row, text=text)


def _keyboard_mashing(rng: random.Random) -> Row:
    keys = rng.choice([*_KEYBOARD, "".join(_KEYBOARD[:3])])
    bursts = ["".join(rng.choices(keys, k=rng.randint(4, 14))) for _ in range(rng.choice([1, 1, 2, 4]))]
    text = bursts[0][: rng.randint(1, 4)] * rng.randint(4, 12) if rng.random() < 0.25 else " ".join(bursts)
    return replace(labelled(text, "junk", "mashing"), question=REVIEW if rng.random() < 0.2 else _any_question(rng))
