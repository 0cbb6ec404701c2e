"""What goes into a triage and what comes out. Comments are referred to by their index in `Survey.comments`."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Literal, get_args

from engines.comments.taxonomy import TOPICS, Stance
from engines.comments.theme_keys import topic_of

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
    themes: Mapping[str, bool] = field(default_factory=dict)
    """The themes that the teacher put it in, or took it out of. That passes to its repeats, and informs the rest."""


@dataclass(frozen=True)
class ThemeEdits:
    """What the teacher has done to a survey's themes, by their keys (see theme_keys.py)."""

    titles: dict[str, str] = field(default_factory=dict)
    merges: dict[str, str] = field(default_factory=dict)
    """The theme that each was merged into, which may have been merged in turn."""
    own_topics: dict[str, str] = field(default_factory=dict)
    """The name of each."""
    subjects: dict[str, str] = field(default_factory=dict)
    """The word of each clustered theme that was edited. It is kept whether or not clustering finds it again."""

    def resolve(self, key: str) -> str:
        """The theme that holds this one's answers now."""
        while key in self.merges:
            key = self.merges[key]
        return key

    def has_topic(self, topic: str) -> bool:
        return topic in TOPICS or topic in self.own_topics

    def touches(self, key: str) -> bool:
        return key in self.titles or key in self.merges.values() or topic_of(key) in self.own_topics


@dataclass(frozen=True)
class Survey:
    comments: Sequence[Comment]
    examples: Sequence[Comment] = ()
    """Labelled comments from elsewhere, such as the course's other surveys. They are learned from, not triaged."""
    respondents: Mapping[str, Sequence[float]] = field(default_factory=dict)
    """Further attributes of each respondent, for bert-gcn: rows of one length, with NaN for what is unknown."""
    edits: ThemeEdits = field(default_factory=ThemeEdits)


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
class Remark:
    """What one part of a comment says about one topic."""

    topic: str
    """One of TOPICS, or one of the teacher's own."""
    stance: Stance
    theme: str
    """A theme's key, or blank."""
    start: int
    end: int


@dataclass(frozen=True, slots=True)
class TriagedComment:
    labels: frozenset[Label]
    """Those that apply."""
    probabilities: Mapping[Label, float]
    theme: int | None
    """The theme of its clearest criticism, if that has one, as an index into `Triage.themes`."""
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
    remarks: tuple[Remark, ...] = ()
    """The surest first."""


@dataclass(frozen=True)
class Tally:
    """The comments in a theme, or on one side of a topic. Each counts once, and so does each of its repeats."""

    answers: int = 0
    people: int = 0
    """Fewer than `answers` where a respondent says it under several questions."""
    complaints: int = 0
    suggestions: int = 0
    """One answer can be among both."""


@dataclass(frozen=True)
class Theme:
    key: str
    tally: Tally
    subject: str = ""
    """For a theme that clustering found, the word that its comments share."""


@dataclass(frozen=True)
class Topic:
    key: str
    answers: int
    """All that raise it, be it with no judgement."""
    criticism: Tally
    praise: Tally


@dataclass(frozen=True)
class Quote:
    comment: int
    start: int
    end: int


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
    """Criticism and then praise, each with the most people first. It takes two people, or the teacher, to make one."""
    read_first: Sequence[int]
    """What to read, in order: everything urgent, then complaints and suggestions up to twenty in all."""
    predictions: Predictions
    """Pass these back with the same comments after a correction, and the published methods are not trained again."""
    tuned: bool
    """False if another encoder is set, so that the shipped weights do not apply and the labels are rougher."""
    topics: Sequence[Topic] = ()
    """Those that are raised, the most criticised first. GENERAL comes last, and also holds criticism with no topic."""
    quotes: Mapping[str, Sequence[Quote]] = field(default_factory=dict)
    """For the key of each theme, and of each side of a topic. The best come first, and none is abusive."""
