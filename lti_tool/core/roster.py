"""Who is in a course, and what they may do."""

from dataclasses import dataclass

from lti_tool.core.rights import Right, Role


@dataclass(frozen=True)
class Member:
    id: str
    name: str
    role: Role
    active: bool
    groups: frozenset[str]
    identifiers: frozenset[str] = frozenset()
    """User name, e-mail and student number, where the LMS gives them, for matching uploads. Never stored."""


@dataclass(frozen=True)
class Access:
    rights: frozenset[Right]
    groups: frozenset[str]
