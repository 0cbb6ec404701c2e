"""What a dialect decides. The defaults are the standard's."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any, ClassVar

from lti_tool.core.http import origin
from lti_tool.lti.claims import Claims, Context

NAME = "CourseLens"
DESCRIPTION = "Fairer peer grades, practice suggestions, a concept map and survey triage, from what the course holds."


@dataclass(frozen=True)
class Endpoints:
    issuer: str
    auth_url: str
    token_url: str
    keys_url: str
    token_audience: str | None = None


class Dialect(ABC):
    custom_parameters: ClassVar[Mapping[str, str]] = {}
    shared_origins: ClassVar[frozenset[str]] = frozenset()
    """Hosts that speak for every school that uses this LMS."""
    many_deployments: ClassVar[bool] = False
    """Whether one registration gains deployments that we are never told of."""
    user_id_parameter: ClassVar[str | None] = None
    """The custom parameter that holds a person's id in the LMS's own API, if that is not their id in LTI."""
    results_on_column_scale: ClassVar[bool] = False
    """Whether a result is out of the column's present maximum, whatever maximum it names itself."""
    refuses_outdated_scores: ClassVar[bool] = False
    """Whether a score is refused, with 409, if it is dated no later than a teacher's last edit of the grade."""
    outdated_score_status: ClassVar[int] = 409
    """How a score is refused when the LMS holds one with a later date."""
    score_extras: ClassVar[Mapping[str, Any]] = {}
    score_refusals: ClassVar[Mapping[int, str]] = {}
    """What each HTTP status means for one student's score."""
    tokens_addressed_to_endpoint: ClassVar[bool] = False
    """Whether to address a request for a service token to its URL, whatever audience registration names."""
    next_steps: ClassVar[tuple[str, ...]] = ()
    """What the administrator still has to do after dynamic registration."""
    keys_advice: ClassVar[str] = ""
    """What usually keeps this LMS from fetching our keys."""
    unseen_advice: ClassVar[str] = ""
    """What usually keeps teachers from finding the tool."""

    def site_of(self, page_url: str) -> str:
        """The site's own address, from one that was copied out of a browser."""
        return origin(page_url)

    @abstractmethod
    def endpoints(self, site_url: str) -> Endpoints:
        """Where a site has them, unless its administrator says otherwise."""

    def tool_configuration(self) -> dict[str, Any]:
        """Additions to the tool configuration that dynamic registration sends."""
        return {}

    def ids(self, claims: Claims, context: Context, origins: Collection[str]) -> tuple[str, str]:
        """The course's and the person's ids in the API of the LMS at `origins`."""
        return context.id, claims.sub

    def comment_to_repeat(self, comment: str) -> str | None:
        """What a score must carry so that the comment beside the grade survives it."""
        return comment

    def copied_from(self, claims: Claims) -> list[str]:
        return [each for each in claims.custom.get("context_history", "").split(",") if each]
