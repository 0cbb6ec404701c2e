"""The course's lists that several parts of the adapter need, each read once."""

import time
from dataclasses import dataclass
from functools import cached_property

from lti_tool.lms.canvas.client import Client, Record, by_id, seconds
from lti_tool.lms.canvas.scopes import Api
from lti_tool.lms.errors import LmsNotFound


@dataclass(frozen=True)
class Place:
    """Where the modules put a page, file, quiz or assignment."""

    position: int
    open: bool
    """No module keeps any student from it."""


class Catalogue:
    def __init__(self, client: Client) -> None:
        self._client = client

    @cached_property
    def sections(self) -> tuple[str, ...]:
        return tuple(sorted(by_id(self._client.rows(Api.SECTIONS))))

    @cached_property
    def places(self) -> dict[tuple[str, str], Place]:
        """By the item's type, and its id or, for a page, its slug."""
        found: dict[tuple[str, str], Place] = {}
        position = 0
        for module in self._client.rows(Api.MODULES, query={"include[]": "items"}):
            # Canvas leaves out the items of a large module.
            items = module.get("items")
            is_open = self._is_open(module)
            for item in self._client.rows(Api.MODULE_ITEMS, module["id"]) if items is None else items:
                key = item["type"], str(item.get("page_url") or item.get("content_id"))
                earlier = found.get(key, Place(position, True))
                found[key] = Place(earlier.position, earlier.open and is_open and item.get("published", True))
                position += 1
                if module.get("require_sequential_progress") and item.get("completion_requirement"):
                    is_open = False
        return found

    def position(self, kind: str, key: object) -> float:
        """What is in no module comes last."""
        place = self.places.get((kind, str(key)))
        return place.position if place else float("inf")

    def is_gated(self, kind: str, key: object) -> bool:
        place = self.places.get((kind, str(key)))
        return place is not None and not place.open

    def _is_open(self, module: Record) -> bool:
        if not module["published"] or module.get("prerequisite_module_ids") or not is_in_dates(module):
            return False
        try:
            return not self._client.call(Api.MODULE_OVERRIDES, module["id"])
        except LmsNotFound:
            # A Canvas without the route can't assign modules to some students.
            return True


def is_in_dates(record: Record) -> bool:
    opens, closes = seconds(record.get("unlock_at")), seconds(record.get("lock_at"))
    return (opens or 0) <= time.time() < (closes or float("inf"))
