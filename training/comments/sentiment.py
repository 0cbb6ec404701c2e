"""One epoch's rows for the sentiment model: real reviews, typical written ones, and reviews joined from short answers.

Long or mixed survey answers are left out. They were written to be hard, and what they teach misleads on real reviews.
"""

import random
from collections import defaultdict
from collections.abc import Iterator, Sequence

from engines.comments.taxonomy import JUDGEMENTS, Stance
from training.comments.augment import joined_text, sampled, times_in_an_epoch, with_sentences_dropped, with_typos
from training.comments.rows import Row

_SOURCES = ("coursera", "typical", "survey", "uit_vsfc", "points")
_SHORT = range(26, 130)
_TYPICAL_REPEATS = 3
_OTHER_SHARE = 0.1
_JOINED = 500
_COMPLAINT_SHARES = (0, 0, 0.25, 0.25, 0.5, 0.75, 1)
_NEUTRAL_SHARE = 0.2
_KINDS = {(False, False): Stance.MENTION, (True, False): Stance.PRAISE, (False, True): Stance.COMPLAINT}


def sentiment_epoch(rows: Sequence[Row], rng: random.Random) -> list[Row]:
    reviews, typical, answers, vietnamese, points = (
        [row for row in rows if row.source == source] for source in _SOURCES
    )
    plain = [row for row in answers if not row.question.asks and _kind(row)]
    chosen = sampled(reviews, times_in_an_epoch, rng)
    chosen += [with_sentences_dropped(row, rng) for row in reviews if row.flag("negative") > 0.2]
    chosen += sampled([*plain, *vietnamese], lambda _: _OTHER_SHARE, rng)
    chosen += [with_typos(row, rng) for row in typical * _TYPICAL_REPEATS]
    chosen += _joined([*(row for row in plain if row.language == "en"), *points, *reviews], rng)
    return [Row(row.text, row.source, {each: row.flag(each) for each in ("negative", *JUDGEMENTS)}) for row in chosen]


def _kind(row: Row) -> Stance | None:
    """The one stance of a short answer, unless that is a suggestion."""
    praise, complaint, suggestion = (row.flag(stance) == 1 for stance in JUDGEMENTS)
    if len(row.text) not in _SHORT or row.flag("junk") or row.flag("nothing") or (suggestion and not complaint):
        return None
    return _KINDS.get((praise, complaint))


def _joined(rows: Sequence[Row], rng: random.Random) -> Iterator[Row]:
    """Such a review is negative by degrees, as its complaints come to outnumber its praise."""
    pools = defaultdict(list)
    for row in rows:
        if row.text.isascii() and (kind := _kind(row)):
            pools[kind].append(row)
    for _ in range(_JOINED if len(pools) == len(_KINDS) else 0):
        share = rng.choice(_COMPLAINT_SHARES)
        weights = [_NEUTRAL_SHARE / (1 - _NEUTRAL_SHARE), 1 - share, share]
        kinds = rng.choices(list(_KINDS.values()), weights, k=rng.randint(2, 4))
        bad, good = kinds.count(Stance.COMPLAINT), kinds.count(Stance.PRAISE)
        negative = min(max(2 * bad / max(bad + good, 1) - 0.6, 0), 1)
        flags = {"negative": negative, "complaint": float(bad > 0), "praise": float(good > 0)}
        yield with_typos(Row(joined_text(rng.choice(pools[kind]) for kind in kinds), "joined", flags), rng)
