"""The keys of themes, which stay the same between fits, surveys and languages. The web process may import this.

A theme's key is its topic, its point and its side: "marking.speed.criticism". Without the point, it names all the
praise, or all the criticism, of a topic: "marking.criticism".
"""

import hashlib
from enum import StrEnum

from engines.comments.taxonomy import POINTS, Stance


class Side(StrEnum):
    CRITICISM = "criticism"
    """Complaints and suggestions."""
    PRAISE = "praise"


SIDE_OF = {Stance.PRAISE: Side.PRAISE, Stance.COMPLAINT: Side.CRITICISM, Stance.SUGGESTION: Side.CRITICISM}

# Most points name a fault. Praise that resembles one ("never rushed") is counted with its opposite, or in no theme.
_PRAISED_AS = {
    **dict.fromkeys(["pace.fast", "pace.slow", "pace.uneven"], "pace.right"),
    **dict.fromkeys(["difficulty.hard", "difficulty.easy"], "difficulty.right"),
    **dict.fromkeys(["workload.heavy", "workload.light", "workload.reading", "workload.deadlines"], "workload.right"),
    **dict.fromkeys(["teaching.reciting", "teaching.tangents", "activities.fewer", "manner.bias"]),
    **dict.fromkeys(["assessment.hard", "assessment.easy", "assessment.fewer", "assessment.errors"]),
    **dict.fromkeys(["assessment.cheating", "marking.strict", "materials.errors"]),
    **dict.fromkeys(["content.excess", "content.missing", "content.repetition"]),
}


def point_theme(point: str, side: Side) -> str:
    """The theme of one of POINTS, or blank if it is too vague for one."""
    meant = _PRAISED_AS.get(point, point) if side is Side.PRAISE else point
    if meant is None or meant.endswith(".other") or (side is Side.CRITICISM and meant.endswith(".right")):
        return ""
    return f"{meant}.{side}"


POINT_THEMES = tuple(dict.fromkeys(filter(None, (point_theme(point, side) for side in Side for point in POINTS))))


def subject_theme(subject: str) -> str:
    """It goes into addresses, and so into logs, which must hold no word of a student's."""
    return f"content.on-{hashlib.sha256(subject.casefold().encode()).hexdigest()[:8]}.{Side.CRITICISM}"


def own_theme(topic: str, side: Side) -> str:
    """A teacher's own topic has one theme on each side."""
    return f"{topic}.all.{side}"


def topic_side(topic: str, side: Side) -> str:
    return f"{topic}.{side}"


def topic_of(key: str) -> str:
    return key.partition(".")[0]


def side_of(key: str) -> Side:
    return Side(key.rpartition(".")[2])
