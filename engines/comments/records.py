"""What goes into a triage and what comes out. Comments are referred to by their index in `Survey.comments`."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Literal, get_args

Label = Literal["negative", "complaint", "junk", "urgent", "suggestion", "abusive"]
LABELS: tuple[Label, ...] = get_args(Label)
OUTPUTS = (*LABELS, "distress", "nothing", "name", "praise", "specific", "cheating")
"""What the classifier scores. Distress is a kind of urgent. The last two are only for peer reviews."""

METHODS = ("auto", "bert-gcn", "textcnn-fdc")
LABEL_OF_METHOD: dict[str, Label] = {"bert-gcn": "junk", "textcnn-fdc": "negative"}
"""The one label that each published method decides."""

LABELS_TO_TRAIN = 10
"""A published method needs this many comments marked yes for its label, and as many marked no."""
LABELS_TO_COMPARE = 30
"""A comparison needs this many of each, for junk or for negative."""

MAX_CHARACTERS = 200_000
"""The longest comment."""


@dataclass(frozen=True, slots=True)
class Comment:
    text: str
    """Plain text."""
    respondent: str = ""
    """Any key shared by the answers of one response, or blank. It is never joined to a person."""
    target: str = ""
    """The question, teacher or course that it is about."""
    labels: Mapping[Label, bool] = field(default_factory=dict)
    """The teacher's labels. Each is final for this comment, passes to its repeats, and informs the rest."""
    handled: bool = False
    """Dealt with: it leaves `Triage.read_first`, and so do its repeats, unless they are urgent."""
    own_labels: Mapping[Label, bool] = field(default_factory=dict)
    """Final for this comment alone, even over `labels`. They pass to no repeat, and nothing is learned from them."""


@dataclass(frozen=True)
class Survey:
    comments: Sequence[Comment]
    examples: Sequence[Comment] = ()
    """Labelled comments from elsewhere, such as the course's other surveys. They are learned from, not triaged."""
    respondents: Mapping[str, Sequence[float]] = field(default_factory=dict)
    """Further attributes of each respondent, for bert-gcn: rows of one length, with NaN for what is unknown."""


class Kind(StrEnum):
    """The main reason for a comment's place in the reading order, from first to last."""

    DISTRESS = "distress"
    URGENT = "urgent"
    COMPLAINT = "complaint"
    SUGGESTION = "suggestion"
    ABUSIVE = "abusive"
    OTHER = "other"
    JUNK = "junk"
    NOTHING = "nothing"
    """Its writer has nothing to add."""
    EMPTY = "empty"


@dataclass(frozen=True, slots=True)
class Reason:
    kind: Kind
    chance: float
    """How likely it is that `kind` is right."""
    by_teacher: bool
    copies: int
    """How many comments on this target say the same, this one included."""
    theme_size: int
    """How many comments its theme holds, or 0."""


@dataclass(frozen=True, slots=True)
class TriagedComment:
    labels: frozenset[Label]
    """Those that apply."""
    probabilities: Mapping[Label, float]
    theme: int | None
    """An index into `Triage.themes`. Only complaints and suggestions have a theme, and not all of them."""
    priority: float
    """From 0 to 100; read the highest first. Whatever is urgent has at least 80, and nothing else has."""
    representative: int
    """The comment that is shown for this one and its repeats. It may be this one."""
    reason: Reason
    excerpt: str
    """The part of a complaint or suggestion that makes it one, which may be all of it. Blank for other comments."""
    topics: tuple[str, ...] = ()
    """The fixed topics that any part of it is about."""
    names_person: bool = False


@dataclass(frozen=True)
class Theme:
    name: str
    """In the respondents' own words."""
    count: int
    """Complaints and suggestions, repeats included."""
    complaints: int
    share: float
    """Its share of all the survey's complaints, from 0 to 1."""
    quotes: tuple[int, ...]
    """Up to three typical comments that differ from each other. None is abusive or shows distress."""


@dataclass(frozen=True)
class Trial:
    """One published method against `auto`, cross-validated on the teacher's labels."""

    method: str
    labelled: int
    auto_f1: float
    method_f1: float
    blend_f1: float
    share: float
    """The weight that `auto` gives the method from now on: 0 unless it clearly helped."""


@dataclass(frozen=True)
class Verdict:
    """The result of comparing the published methods with `auto`."""

    trials: tuple[Trial, ...]


Predictions = Mapping[str, Sequence[float]]
"""For each published method in use, the probability of its label that it gave each comment."""


@dataclass(frozen=True)
class Triage:
    results: Sequence[TriagedComment]
    """One for each comment, in the order given."""
    themes: Sequence[Theme]
    """Largest first. A survey with too few complaints has none."""
    read_first: Sequence[int]
    """What to read, in order: everything urgent, then complaints and suggestions up to twenty in all."""
    predictions: Predictions
    """Pass these back with the same comments after a correction, and the published methods are not trained again."""
    tuned: bool
    """False if another encoder is set, so that the shipped weights do not apply and the labels are rougher."""
