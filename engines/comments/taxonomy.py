"""The fixed topics, the points within each, and the stances. training/comments/LABELS.md says what each covers.

The shipped weights are indexed in this order, so it must not change without retraining.
"""

from enum import StrEnum

GENERAL = "general"
"""A verdict on the whole course or teacher, which names no topic."""

_POINTS_OF = {
    "teaching": "clarity engagement reciting voice interaction board preparation tangents other",
    "pace": "fast slow uneven right",
    "difficulty": "hard easy background right",
    "workload": "heavy light reading deadlines right",
    "assessment": "instructions match hard easy time format more fewer value errors preparation cheating other",
    "marking": "speed feedback fairness strict generous criteria peer other",
    "materials": "slides notes readings recordings access errors cost exercises captions other",
    "activities": "labs tutorials groups discussion presentations guests more fewer other",
    "organisation": "structure communication timetable length punctuality attendance site size other",
    "support": "replies availability help assistants flexibility other",
    "manner": "kindness respect bias humour other",
    "expertise": "knowledge",
    "content": "interest learning depth excess missing currency repetition other",
    "relevance": "practice examples career other",
    "facilities": "temperature space sound equipment software network campus other",
    GENERAL: "other",
}

TOPICS = tuple(_POINTS_OF)
"""The fifteen topics, then GENERAL."""
POINTS = tuple(f"{topic}.{point}" for topic, points in _POINTS_OF.items() for point in points.split())
"""Such as "pace.fast". A point with a direction names what is wrong now, so "please slow down" is that one too."""
OPPOSITES = (
    ("pace.fast", "pace.slow"),
    ("difficulty.hard", "difficulty.easy"),
    ("workload.heavy", "workload.light"),
    ("assessment.hard", "assessment.easy"),
    ("assessment.more", "assessment.fewer"),
    ("marking.strict", "marking.generous"),
    ("activities.more", "activities.fewer"),
)


class Stance(StrEnum):
    PRAISE = "praise"
    COMPLAINT = "complaint"
    SUGGESTION = "suggestion"
    MENTION = "mention"
    """None of the others."""


JUDGEMENTS = (Stance.PRAISE, Stance.COMPLAINT, Stance.SUGGESTION)
"""The stances that have a probability of their own. One remark can both complain and suggest."""
