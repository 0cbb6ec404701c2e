"""What the practice engine takes and gives. Chances and scores run from 0 to 1."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from typing import NamedTuple, Self

import numpy as np

from engines.common.arrays import Flags, Floats, Ints

METHODS = ("auto", "lgcnr")
TARGET = 0.7
"""The chance of success that suggestions aim for."""
TARGET_RANGE = (0.3, 0.95)
MAX_PROBLEMS = 50_000
ANSWERS_TO_TRAIN = 50
"""What LGCNR needs. An answer is a student's first try at a problem."""
ANSWERS_TO_COMPARE = 500
NOT_NOW_DAYS = 3
PUT_ASIDE_DAYS = 28
"""For a problem that was too easy or too hard."""


@dataclass(frozen=True)
class Problem:
    id: str
    title: str = ""
    text: str = ""
    tags: tuple[str, ...] = ()
    difficulty: float | None = None
    """On any scale, higher for harder."""
    activity: str = ""
    """The quiz or problem set that holds it."""
    concepts: tuple[str, ...] = ()
    """Its categories and tags in a question bank, which need not be in the map. Guesses are added to them."""


class Try(NamedTuple):
    """One submission to one problem."""

    student: str
    problem: str
    time: float
    score: float
    compile_error: bool = False


@dataclass(frozen=True)
class Tries:
    """A row for each try, in any order. Tries that share a time happened in the order given."""

    student: Ints
    """An index into the course's students."""
    problem: Ints
    """An index into the course's problems."""
    time: Floats
    score: Floats
    compile_error: Flags

    @classmethod
    def of(cls, tries: Iterable[Try], students: Sequence[str], problems: Sequence[Problem]) -> Self:
        """Tries by other students, or at other problems, are left out."""
        student = {name: index for index, name in enumerate(students)}
        problem = {each.id: index for index, each in enumerate(problems)}
        known = [(student[s], problem[p], *rest) for s, p, *rest in tries if s in student and p in problem]
        rows, columns, time, score, compile_error = np.array(known, dtype=np.float64).reshape(-1, 5).T
        return cls(rows.astype(np.int64), columns.astype(np.int64), time, score, compile_error > 0)

    def __len__(self) -> int:
        return len(self.student)

    def where(self, rows: Flags | Ints) -> Self:
        return type(self)(*(column[rows] for column in vars(self).values()))


@dataclass(frozen=True)
class Concept:
    name: str
    aliases: tuple[str, ...] = ()
    prerequisites: tuple[str, ...] = ()
    """Names of other concepts of the map."""
    excerpt: str = ""
    """A passage that teaches it, which helps to tie problems that never name it."""


@dataclass(frozen=True)
class Course:
    students: Sequence[str]
    """The whole roster, with or without attempts."""
    problems: Sequence[Problem]
    """In course order."""
    tries: Tries
    dated: bool = True
    """Whether times are seconds since 1970. Otherwise they only give an order."""
    concepts: Sequence[Concept] = ()
    corrections: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """The concepts, perhaps none, that the teacher has put in place of a problem's others."""


@dataclass(frozen=True)
class Tie:
    """A concept that a problem practises."""

    concept: str
    chance: float | None = None
    """That a guess is right. The teacher's own has none."""


class Opinion(StrEnum):
    TOO_EASY = "too_easy"
    TOO_HARD = "too_hard"
    NOT_NOW = "not_now"


@dataclass(frozen=True)
class Reaction:
    """What a student said of a suggestion. It leaves the list, and "too easy" or "too hard" moves their target."""

    problem: str
    opinion: Opinion
    days_ago: float = 0.0

    @property
    def hides_problem(self) -> bool:
        return self.days_ago < (NOT_NOW_DAYS if self.opinion == Opinion.NOT_NOW else PUT_ASIDE_DAYS)


@dataclass(frozen=True)
class SuggestionRequest:
    """Whom to make a list for, and what limits it."""

    student: str
    allowed: frozenset[str] | None = None
    """The problems that may be suggested; None for all. Students with the same problems can share one set."""
    reactions: tuple[Reaction, ...] = ()


class TopicKind(StrEnum):
    CONCEPT = "concept"
    ACTIVITY = "activity"
    TAG = "tag"


class Topic(NamedTuple):
    """A concept of the map, or a tag. A problem that has neither counts under its activity."""

    kind: TopicKind
    name: str


class SuggestionReason(StrEnum):
    PREREQUISITE = "prerequisite"
    """Practises `topic`, which `needed_for` builds on."""
    REVIEW = "review"
    """The student's last try at it was wrong."""
    WEAK_TOPIC = "weak_topic"
    START = "start"
    """The student has no answers yet."""
    NEXT = "next"
    """It comes soon after the student's latest work."""
    RELATED = "related"
    """It suits the student's recent work, without coming next in the course."""
    REFRESH = "refresh"
    """Already solved. Offered only to fill a list that would have fewer than three."""


class RelativeDifficulty(StrEnum):
    """How hard a problem is for the student, compared with the target chance of success."""

    EASIER = "easier"
    RIGHT = "right"
    HARDER = "harder"
    UNKNOWN = "unknown"
    """Too few answers, by this student or at this problem, to say."""


class Suggestion(NamedTuple):
    problem: str
    p_success: float
    why: SuggestionReason
    difficulty: RelativeDifficulty
    topic: Topic | None = None
    needed_for: Topic | None = None


class MasteryLevel(StrEnum):
    TOO_EARLY = "too_early"
    """Too few answers to say."""
    WEAK = "weak"
    GROWING = "growing"
    STRONG = "strong"


class Mastery(NamedTuple):
    topic: Topic
    share: float
    """The share of the topic's problems that the student would get right now."""
    level: MasteryLevel
    tried: int
    solved: int
    """Problems whose latest try had full marks."""


class ConceptToRead(NamedTuple):
    """A concept whose page the student should read."""

    concept: str
    needed_for: str | None
    """The weak concept that builds on it; None if it is that concept itself."""


class StuckAlert(NamedTuple):
    """Most of a student's latest tries went on problems that they have not solved."""

    tries: int
    """How many of the latest tries were looked at."""
    wrong: int
    problems: tuple[str, ...]
    """Those among them that are still unsolved, the most tried first."""
    topic: Topic | None


@dataclass(frozen=True)
class StudentReport:
    student: str
    mastery: tuple[Mastery, ...]
    """The topics that the student has tried, in course order."""
    readings: tuple[ConceptToRead, ...]
    """What to read again, the most useful first."""
    stuck: StuckAlert | None


@dataclass(frozen=True)
class TopicSummary:
    topic: Topic
    share: float
    """The mean over the students who have tried it."""
    students: dict[MasteryLevel, int]


class Oddity(StrEnum):
    """Why the teacher should check a problem."""

    STRONG_MISS = "strong_miss"
    """Strong students miss it at least as often as weak ones: its key or its wording may be wrong."""
    NEARLY_ALL_MISS = "nearly_all_miss"


@dataclass(frozen=True)
class ProblemReport:
    problem: str
    topics: tuple[Topic, ...]
    students: int
    right: float | None
    """The share who were right first time. The next two are that among the stronger and the weaker half."""
    strong_right: float | None
    weak_right: float | None
    oddity: Oddity | None


@dataclass(frozen=True)
class Verdict:
    """Each method's log-loss on held-out answers, and the share of `auto` that LGCNR earned."""

    answers: int
    auto_loss: float
    lgcnr_loss: float
    blend_loss: float
    lgcnr_share: float
    """The weight that `auto` gives to LGCNR: 0 unless that clearly helped."""
