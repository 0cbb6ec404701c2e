"""What the concepts engine takes and gives. Concepts are known by name, and documents by id."""

from dataclasses import dataclass
from enum import StrEnum

METHODS = ("auto", "hypercprl")
MAX_CONCEPTS = 3000
MAX_DOCUMENTS = 20_000
MAX_CHARACTERS = 60_000_000
"""Of all the documents together."""

DECISION_THRESHOLD = 0.42
"""The uncalibrated probability from which a pair is called a prerequisite. F1 is best a little below a half."""

ANSWERS_TO_TRAIN = 40
"""What HyperCPRL needs, with at least ANSWERS_OF_EACH_KIND of them yes and as many no."""
ANSWERS_TO_COMPARE = 100
ANSWERS_OF_EACH_KIND = 10


@dataclass(frozen=True)
class Document:
    id: str
    position: float
    """Teaching order within `course`. Documents that share a position are taught side by side."""
    text: str
    """Starts with the title. A line break ends a heading or a paragraph."""
    course: str = ""


@dataclass(frozen=True)
class Concept:
    name: str
    aliases: tuple[str, ...] = ()


@dataclass(frozen=True)
class PairAnswer:
    """The teacher's answer on one pair. Of several answers on the same pair, the last counts."""

    prerequisite: str
    concept: str
    needed: bool


@dataclass(frozen=True)
class Passage:
    document: str
    excerpt: str


class Reason(StrEnum):
    TEACHER = "teacher"
    ATLAS = "atlas"
    """The atlas has this link, or a chain of links between the two."""
    IN_NAME = "in_name"
    """The prerequisite's name is part of the concept's."""
    DEFINES = "defines"
    """The sentence that defines the concept uses the prerequisite."""
    EXPLAINS = "explains"
    """The prerequisite is used in the document that teaches the concept."""
    EARLIER = "earlier"
    TOGETHER = "together"
    """A sentence names both."""
    MEANING = "meaning"
    """Nothing in the text shows it: the edge rests on the names and on the teacher's other answers."""


@dataclass(frozen=True)
class Edge:
    prerequisite: str
    concept: str
    probability: float
    """Exactly 1 for the teacher's edges."""
    reasons: tuple[Reason, ...]
    passages: tuple[Passage, ...]

    @property
    def by_teacher(self) -> bool:
        return Reason.TEACHER in self.reasons

    @property
    def is_likely(self) -> bool:
        return self.probability >= 0.75

    @property
    def is_guess(self) -> bool:
        """Less likely than not. Such an edge is a question, or is from a map that 0.1.0 drew."""
        return self.probability < 0.5


@dataclass(frozen=True)
class Lesson:
    """Where the course teaches a concept."""

    concept: str
    mentions: int
    taught: Passage | None
    """None if the material never names the concept."""
    used_earlier: Passage | None
    """Set if the course relies on the concept in a document that comes before the one that teaches it."""
    rank: int = 0
    """1 for the course's most important concept, then 2, and so on. 0 in a map that release 0.1.0 drew."""
    core: bool = False
    """Whether it is among the 20 to 40 most important, which a map opens on. In a smaller map, all are."""


@dataclass(frozen=True)
class ConceptMap:
    edges: tuple[Edge, ...]
    """No cycle, and no drafted edge that others imply. Each yes that was not refused is an edge."""
    lessons: tuple[Lesson, ...]
    """One for each concept, in teaching order."""
    questions: tuple[Edge, ...]
    """The unanswered pairs whose answers would improve the map most, best first."""
    refused: tuple[tuple[str, ...], ...]
    """For each yes that was left out because of earlier ones, the cycle that it would close."""
    subjects: tuple[str, ...] = ()
    """The atlas's subjects that the course is about, the main one first."""

    @property
    def core(self) -> tuple[str, ...]:
        """The core concepts, most important first. A map that 0.1.0 drew has no ranks, and gives the most named."""
        ranked = [each.concept for each in sorted(self.lessons, key=lambda each: (each.rank, -each.mentions))]
        return tuple(ranked[: sum(each.core for each in self.lessons) or core_size(len(ranked))])


def core_size(concepts: int) -> int:
    """How many of a map's concepts are core: a fifth, from 20 to 40, but all of up to 30."""
    return concepts if concepts <= 30 else min(max(concepts // 5, 20), 40)


@dataclass(frozen=True)
class Verdict:
    """How the methods did on answers that they had not seen. `asdict` gives JSON, and `Verdict(**json)` reads it."""

    answers: int
    auto_auc: float
    hypercprl_auc: float
    blend_auc: float
    hypercprl_share: float
    """The weight that `auto` gives to HyperCPRL: 0 unless that clearly helped."""
