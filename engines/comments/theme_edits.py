"""Applying the teacher's own topics, merges and moves to the remarks. Each is final, and similar remarks follow it."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from engines.comments.cleaning import normalise
from engines.comments.clustering import PartTexts, score_phrases, using
from engines.comments.decisions import COMPLAINT, SUGGESTION, Decisions
from engines.comments.parts import stance_of
from engines.comments.records import OUTPUTS, ThemeEdits
from engines.comments.remarks import PartRemark, centroid, criticism_stances, grouped, has_topics, vectors_of
from engines.comments.taxonomy import GENERAL, Stance
from engines.comments.theme_keys import SIDE_OF, Side, own_theme, side_of, topic_of
from engines.text.adapter import Vectors

_NAME_COSINE = 0.6
"""Between a part and the name of a teacher's topic, from which it belongs there."""
_FOLLOWER_COSINE = 0.6
"""Between a part and one that the teacher moved, from which it may follow."""
_FOLLOWER_MARGIN = 0.1
_JUDGEMENTS = [OUTPUTS.index("praise"), COMPLAINT, SUGGESTION]


def own_topic_remarks(texts: PartTexts, decisions: Decisions, own_topics: Mapping[str, str]) -> list[PartRemark]:
    """The parts that use a topic's name, or mean much the same. They keep their fixed topics too."""
    if not own_topics:
        return []
    parts, counted, allowed = texts.parts, has_topics(decisions), criticism_stances(decisions)
    rows = parts.comments.tolist()
    eligible = [part for part, row in enumerate(rows) if row < len(counted) and counted[row]]
    said = {part: normalise(texts.text(part)) for part in eligible}
    cosines = (parts.vectors @ score_phrases(texts.classifier, list(own_topics.values())).vectors.T)[eligible]
    remarks = []
    for (topic, name), column in zip(own_topics.items(), cosines.T, strict=True):
        users = set(using(name, said))
        for part, cosine in zip(eligible, column.tolist(), strict=True):
            if cosine >= _NAME_COSINE or part in users:
                stance = stance_of(*parts.flags[part, _JUDGEMENTS].tolist())
                stance = allowed[rows[part]] if SIDE_OF.get(stance) is Side.CRITICISM else stance
                theme = own_theme(topic, SIDE_OF[stance]) if stance in SIDE_OF else ""
                remarks.append(PartRemark(rows[part], part, topic, stance, confidence=cosine, theme=theme))
    return remarks


def merge_themes(remarks: Sequence[PartRemark], edits: ThemeEdits) -> None:
    for remark in remarks:
        if remark.theme in edits.merges:
            remark.theme = edits.resolve(remark.theme)
            remark.topic = topic_of(remark.theme)


def move_remarks(texts: PartTexts, remarks: list[PartRemark], decisions: Decisions) -> list[PartRemark]:
    """The remarks after every move. The list's own are changed on the way."""
    if not (moves := _moves(texts, decisions)):
        return remarks
    themes, by_row = grouped(remarks, lambda each: each.theme), grouped(remarks, lambda each: each.row)
    allowed = criticism_stances(decisions)
    examples: dict[tuple[str, str], list[PartRemark]] = {}
    added = []
    for row, wanted in moves.items():
        own = by_row.get(row, [])
        leaving = [each for each in own if wanted.get(each.theme) is False]
        for key in (key for key, inside in wanted.items() if inside):
            present = [each for each in own if each.theme == key]
            source = next(iter(present or leaving), None) or _nearest(texts, row, own, key, themes.get(key, []))
            stance = allowed[row] if allowed[row] is not Stance.MENTION else Stance.COMPLAINT
            stance = Stance.PRAISE if side_of(key) is Side.PRAISE else stance
            added.append(PartRemark(row, source.part, topic_of(key), stance, confidence=1, theme=key, by_teacher=True))
            if not present:
                examples.setdefault((source.theme if leaving else "", key), []).append(added[-1])
        if not any(wanted.values()):
            for remark in leaving:
                examples.setdefault((remark.theme, ""), []).append(replace(remark))
        for remark in leaving:
            _leave(remark)
    free = grouped((each for each in remarks if each.row not in moves), lambda each: each.theme)
    for (source_key, key), moved in sorted(examples.items(), key=lambda item: item[0]):
        added += _followers(texts, free, source_key, key, vectors_of(texts.parts, moved))
    return [*remarks, *added]


def _moves(texts: PartTexts, decisions: Decisions) -> dict[int, dict[str, bool]]:
    """For each comment, the themes that it was put in or taken out of, itself or as a repeat of another."""
    corpus, edits = texts.corpus, texts.corpus.survey.edits
    by_repeat: dict[int, dict[str, bool]] = {}
    for row, comment in enumerate(corpus.survey.comments):
        for key, inside in comment.themes.items():
            if edits.has_topic(topic_of(key)):
                wanted = by_repeat.setdefault(int(corpus.representative[row]), {})
                key = edits.resolve(key) if inside else key
                wanted[key] = inside or wanted.get(key, False)
    rows = np.flatnonzero(np.isin(corpus.representative[: corpus.size], list(by_repeat)) & has_topics(decisions))
    return {row: by_repeat[corpus.representative[row]] for row in rows.tolist()}


def _nearest(
    texts: PartTexts, row: int, own: Sequence[PartRemark], key: str, members: Sequence[PartRemark]
) -> PartRemark:
    """The part of a comment that the teacher most likely meant."""
    start, end = np.searchsorted(texts.parts.comments, [row, row + 1]).tolist()
    fitness = np.zeros(end - start) + (
        texts.parts.vectors[start:end] @ centroid(texts.parts, members) if members else 0
    )
    fitness[[each.part - start for each in own if each.side is side_of(key)]] += 0.5
    return PartRemark(row, start + int(fitness.argmax()), GENERAL, Stance.MENTION)


def _leave(remark: PartRemark) -> None:
    """Its topic was as wrong as its theme, for all that we know."""
    remark.theme, remark.topic, remark.stance = "", GENERAL, Stance.MENTION


def _followers(
    texts: PartTexts, free: Mapping[str, list[PartRemark]], source: str, target: str, moved: Vectors
) -> list[PartRemark]:
    """From the theme that was left, and from no theme. "Too slow" is very like "too fast", so from no other."""
    side, added = side_of(target or source), []
    for key in dict.fromkeys([source, "" if target else source]):
        if pool := [each for each in free.get(key, ()) if each.theme == key and each.side is side]:
            vectors = vectors_of(texts.parts, pool)
            cosines = (vectors @ moved.T).max(axis=1)
            for place in np.flatnonzero(_leavers(vectors, cosines) if key else cosines >= _FOLLOWER_COSINE):
                if target:
                    added.append(replace(pool[place], topic=topic_of(target), theme=target))
                if key:
                    _leave(pool[place])
    return added


def _leavers(vectors: Vectors, to_moved: Vectors) -> NDArray[np.bool_]:
    """Those more like a moved part than like the rest of their theme. One click never takes most of a theme along."""
    to_rest = (vectors @ vectors.sum(axis=0) - 1) / max(len(vectors) - 1, 1)
    leaving: NDArray[np.bool_] = to_moved >= np.maximum(_FOLLOWER_COSINE, to_rest + _FOLLOWER_MARGIN)
    return leaving if leaving.mean() <= 0.5 else np.zeros_like(leaving)
