"""What the practice pages show, in the form in which it is stored."""

from dataclasses import dataclass
from typing import NamedTuple

from engines.practice.records import MasteryLevel, ProblemReport, SuggestionReason, TopicSummary
from lti_tool.core.stored_messages import StoredMessage


class QuestionRef(NamedTuple):
    """Which question stood in which slot of one attempt or preview."""

    key: str
    slot: str
    number: str


@dataclass(frozen=True)
class PageLink:
    title: str
    url: str


@dataclass(frozen=True)
class WidgetSuggestion:
    """A suggestion as the student sees it."""

    problem: str
    source: int
    label: StoredMessage
    excerpt: str
    """The start of a question that the student can already review in the LMS; empty for any other."""
    url: str
    """The problem's own address, if it has one."""
    topic: str
    why: SuggestionReason
    reason: StoredMessage
    page: PageLink | None
    """The page that teaches its concept, where the student needs it."""
    missed_in: str = ""
    """The topic in which the reason says that the student has gone wrong."""


@dataclass(frozen=True)
class TopicProgress:
    topic: str
    share: float
    level: MasteryLevel
    tried: int
    solved: int
    is_concept: bool = False


@dataclass(frozen=True)
class PageToRead:
    page: PageLink
    reason: StoredMessage
    missed_in: str = ""


@dataclass(frozen=True)
class WidgetContent:
    """Everything in one student's widget."""

    offers: tuple[WidgetSuggestion, ...]
    """The best first."""
    strengths: tuple[TopicProgress, ...]
    revisions: tuple[PageToRead, ...]
    """The pages to read again."""
    informed_by: tuple[int, ...]
    """The sources whose results it reveals. It is not shown if one of them is no longer released."""
    picks: tuple[int, ...] = ()
    """The ids of the hosted questions that suit the student best, the best first."""
    ability: float = 0.0
    """In logits, above that of a student of whom nothing is known."""
    solved: tuple[int, ...] = ()
    missed: tuple[int, ...] = ()
    """The hosted questions that the student has tried, here or in a quiz, by their latest result."""

    @property
    def results(self) -> dict[int, bool]:
        return dict.fromkeys(self.solved, True) | dict.fromkeys(self.missed, False)


@dataclass(frozen=True)
class ConceptProblem:
    """A quiz that has questions on a concept, or one of a judge's problems on it."""

    concept: str
    source: int
    problem: PageLink | None


@dataclass(frozen=True)
class ConceptProblems:
    listed: tuple[ConceptProblem, ...]


@dataclass(frozen=True)
class ClassMastery:
    topics: tuple[TopicSummary, ...]
    weak: dict[str, list[int]]
    """The ids of the students who need work on each topic."""


@dataclass(frozen=True)
class AnalysisDetails:
    """How one question behaves, for the teacher."""

    label: StoredMessage
    excerpt: str
    report: ProblemReport
    sources: tuple[int, ...]
    """All whose results it counts."""


@dataclass(frozen=True)
class UnmatchedName:
    name: str
    cause: StoredMessage
    rows: int
    first_row: int


@dataclass(frozen=True)
class UploadReport:
    tries: int
    students: int
    problems: int
    unlinked: int
    unjudged: int
    unmatched_rows: int
    unmatched: tuple[UnmatchedName, ...]
