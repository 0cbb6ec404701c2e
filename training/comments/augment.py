"""Data augmentation: one epoch's rows, with new comments made by joining rows and adding typing slips."""

import random
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from math import isnan

from engines.comments.cleaning import clauses
from engines.comments.records import OUTPUTS
from engines.comments.synthetic import synthetic_comments
from training.comments.rows import UNKNOWN, TrainingRow

_KEYBOARD = ["qwertyuiop", "asdfghjkl;", "zxcvbnm,./", "1234567890", "asdfjkl", "sdfghj", "фывапролдж"]
_MILD_NEGATIVE = 0.75
_JOINED_PER_LANGUAGE = {"en": 2400, "zh": 400, "european": 300, "asian": 100, "vi": 400}


def synthetic_rows() -> list[TrainingRow]:
    rows = []
    for example in synthetic_comments():
        targets = example.targets
        if "mild" in example.tags:
            targets[OUTPUTS.index("negative")] = _MILD_NEGATIVE
        rows.append(TrainingRow(example.text, tuple(targets), example.language, praise="praise" in example.tags))
    return rows


def epoch(public: Sequence[TrainingRow], synthetic: Sequence[TrainingRow], rng: random.Random) -> list[TrainingRow]:
    # The sets differ tenfold in size, so the largest is sampled and the smallest is repeated.
    rows = [row for row in public if row.source != "uit_vsfc"]
    rows += [_as_typed_vietnamese(row, rng) for row in public if row.source == "uit_vsfc" and rng.random() < 0.7]
    rows += [_with_typos(row, rng) for row in public if row.source == "youtube_spam"]
    # Unhappy reviews and urgent posts are few, so each is seen again with some sentences left out.
    rare = [
        row
        for row in public
        if (row.source == "coursera" and row.target("negative") > 0.2) or row.target("urgent") > 0.5
    ]
    rows += [_with_sentences_dropped(row, rng) for row in rare]
    rows += [_with_typos(row, rng) for row in synthetic for _ in range(2)]
    rows += [_keyboard_mashing(rng) for _ in range(250)]
    return rows + list(_joined(public, synthetic, rng))


def _joined(
    public: Sequence[TrainingRow], synthetic: Sequence[TrainingRow], rng: random.Random
) -> Iterator[TrainingRow]:
    """Longer comments, which teach that one sentence is enough for a complaint or a cry for help."""
    pools: dict[str, dict[str, list[TrainingRow]]] = defaultdict(lambda: defaultdict(list))
    for row in synthetic:
        if row.target("junk") == 0 and len(row.text.encode()) > 12:
            pools[row.source][_kind(row)].append(row)
    real: dict[str, list[TrainingRow]] = defaultdict(list)
    for row in public:
        if row.source == "coursera" and row.praise and row.text.isascii() and len(row.text) < 200:
            real["en"].append(row)
        elif row.source == "uit_vsfc" and not isnan(row.target("complaint")):
            pools["vi"][_kind(row)].append(_as_typed_vietnamese(row, rng))
    for language, count in _JOINED_PER_LANGUAGE.items():
        pool = pools[language]
        for _ in range(count):
            main = rng.choice(["praise", "praise", "negative"])
            kinds = [main if rng.random() < 0.8 else "plain" for _ in range(rng.randint(1, 4))]
            kinds.append(rng.choices([main, "negative", "mixed", "suggestion", "alarm"], [5, 1, 2, 1, 1.2])[0])
            chosen = [
                rng.choice(real[language] if kind == "praise" and real[language] and rng.random() < 0.3 else pool[kind])
                for kind in kinds
                if pool[kind]
            ]
            if len(chosen) > 1:
                rng.shuffle(chosen)
                yield _with_typos(_concatenate(chosen), rng)


def _kind(row: TrainingRow) -> str:
    if row.target("urgent") == 1 or row.target("abusive") == 1:
        return "alarm"
    if row.target("suggestion") == 1:
        return "suggestion"
    if row.target("complaint") == 1:
        return "negative" if row.target("negative") >= _MILD_NEGATIVE else "mixed"
    return "praise" if row.praise else "plain"


def _concatenate(rows: Sequence[TrainingRow]) -> TrainingRow:
    def anywhere(output: str) -> float:
        targets = [row.target(output) for row in rows]
        return 1 if 1 in targets else UNKNOWN if any(map(isnan, targets)) else max(targets)

    negatives = [row.target("negative") for row in rows]
    bad, good = sum(target >= _MILD_NEGATIVE for target in negatives), sum(row.praise for row in rows)
    clear = not any(map(isnan, negatives))
    overall = (
        0
        if clear and (not bad or good > 2 * bad)
        else 1 - (1 - max(negatives)) ** bad
        if clear and not good
        else UNKNOWN
    )
    targets = tuple(overall if output == "negative" else anywhere(output) for output in OUTPUTS)
    return TrainingRow(" ".join(row.text + "." * row.text[-1].isalnum() for row in rows), targets, "joined")


def _with_sentences_dropped(row: TrainingRow, rng: random.Random) -> TrainingRow:
    sentences = clauses(row.text)
    kept = [sentence for sentence in sentences if rng.random() < 0.75]
    return replace(row, text=" ".join(kept)) if len(kept) > 1 else row


def _as_typed_vietnamese(row: TrainingRow, rng: random.Random) -> TrainingRow:
    """That corpus has a space before each stop, and always ends with one. People seldom do, and some omit accents."""
    if rng.random() < 0.7:
        return row
    text = re.sub(r" ([.,!?])", r"\1", row.text).removesuffix(rng.choice([".", ""]))
    if rng.random() < 0.15:
        text = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", text)).replace("đ", "d")
    return replace(row, text=text or row.text)


def _with_typos(row: TrainingRow, rng: random.Random) -> TrainingRow:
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


def _keyboard_mashing(rng: random.Random) -> TrainingRow:
    keys = rng.choice([*_KEYBOARD, "".join(_KEYBOARD[:3])])
    bursts = ["".join(rng.choices(keys, k=rng.randint(4, 14))) for _ in range(rng.choice([1, 1, 2, 4]))]
    text = bursts[0][: rng.randint(1, 4)] * rng.randint(4, 12) if rng.random() < 0.25 else " ".join(bursts)
    return TrainingRow(text, tuple(float(output == "junk") for output in OUTPUTS), "mashing")
