"""What a teacher needs in order to mark: the rubric, and the work itself."""

from dataclasses import dataclass

from lti_tool.core.stored_messages import StoredMessage


@dataclass(frozen=True)
class Level:
    points: float
    description: str


@dataclass(frozen=True)
class Criterion:
    key: str
    """As in a review's `CriterionScore`."""
    name: StoredMessage
    low: float
    high: float
    weight: float
    """What its full range is worth, beside the other criteria's."""
    description: str = ""
    levels: tuple[Level, ...] = ()
    levels_only: bool = False
    """Whether the points must be a level's, and not between two."""

    def percent(self, points: float) -> float:
        return 100 * (points - self.low) / (self.high - self.low)


@dataclass(frozen=True)
class Rubric:
    """The work's percentage is the weighted mean of the criteria's."""

    criteria: tuple[Criterion, ...] = ()


@dataclass(frozen=True)
class WorkFile:
    name: str
    url: str
    """Opens with the reader's own session in the LMS. It carries no token."""


@dataclass(frozen=True)
class Work:
    """What a student handed in. It is read for one page, and never stored."""

    text: str
    files: tuple[WorkFile, ...] = ()
