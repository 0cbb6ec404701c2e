"""Gradebook columns, and the course total."""

import time
from collections.abc import Iterable
from dataclasses import dataclass, field


@dataclass
class Mark:
    """One student's cell, in the column's points."""

    sent: float | None = None
    """What the activity or the tool gave."""
    override: float | None = None
    overridden: bool = False
    feedback: str = ""
    locked: bool = False
    hidden: bool = False
    changed_at: int = 0

    @property
    def points(self) -> float | None:
        return self.override if self.overridden else self.sent


@dataclass(eq=False)
class Column:
    id: int
    label: str
    maximum: float
    activity_id: int | None = None
    """The activity that fills it. Without one, the column stands alone."""
    part: int = 0
    """Which of that activity's grades it holds."""
    client_id: str | None = None
    """The tool that may read and write it."""
    tag: str = ""
    resource_id: str = ""
    weight: float = 1
    """How many times its points count in the course total."""
    hidden: bool = False
    locked: bool = False
    marks: dict[int, Mark] = field(default_factory=dict)
    """By user id."""

    def mark(self, user_id: int) -> Mark:
        return self.marks.setdefault(user_id, Mark())

    def points(self, user_id: int) -> float | None:
        return self.marks[user_id].points if user_id in self.marks else None

    def is_hidden(self, user_id: int) -> bool:
        return self.hidden or self.marks.get(user_id, Mark()).hidden

    def is_locked(self, user_id: int) -> bool:
        return self.locked or self.marks.get(user_id, Mark()).locked

    def set_maximum(self, maximum: float, rescale: bool) -> None:
        for mark in self.marks.values() if rescale else ():
            mark.sent = mark.sent and round(mark.sent * maximum / self.maximum, 5)
        self.maximum = maximum

    def edit(self, user_id: int, points: float | None) -> None:
        """A teacher types into the cell. Only in an activity's column is that an override, safe from later grades."""
        mark = self.mark(user_id)
        if self.activity_id is None:
            mark.sent = points
        else:
            mark.override, mark.overridden = points, points is not None
        mark.changed_at = int(time.time())


def course_total(columns: Iterable[Column], user_id: int) -> tuple[float, float]:
    """The student's points, and what they are out of. Empty cells are left out of both."""
    graded = [(column, points) for column in columns if (points := column.points(user_id)) is not None]
    return (
        sum(column.weight * points for column, points in graded),
        sum(column.weight * column.maximum for column, _ in graded),
    )
