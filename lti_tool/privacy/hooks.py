"""What erasure asks of each feature, for the data that no foreign key reaches."""

from collections.abc import Callable, Sequence
from typing import Protocol

from lti_tool.core.courses import Course, Person


class ErasureHooks(Protocol):
    @property
    def forget(self) -> Callable[[Course, Person | None], None]: ...

    @property
    def refit(self) -> Callable[[int], None]: ...


Features = Sequence[ErasureHooks]
