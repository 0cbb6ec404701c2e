"""The course's lists that several parts of the adapter need, each read once."""

import time
from dataclasses import dataclass, replace
from functools import cached_property

from lti_tool.core.lms_errors import LmsNotFound
from lti_tool.lms.canvas.client import Client, Record, by_id, seconds
from lti_tool.lms.canvas.errors import ApiError
from lti_tool.lms.canvas.scopes import Api


@dataclass(frozen=True)
class ModulePlacement:
    """Where the modules put a page, file, quiz or assignment."""

    position: float = float("inf")
    """What is in no module comes last."""
    closed: bool = False
    """A module is unpublished, or has not opened yet."""
    conditions: tuple[str, ...] = ()
    """What may keep some students out: prerequisites, an order of work, or whom a module is assigned to."""
    module: str = ""
    """The name of the first module that holds it."""

    @property
    def open(self) -> bool:
        return not (self.closed or self.conditions)


class Catalogue:
    def __init__(self, client: Client) -> None:
        self._client = client

    @cached_property
    def sections(self) -> tuple[str, ...]:
        return tuple(sorted(by_id(self._client.rows(Api.SECTIONS))))

    @cached_property
    def placements(self) -> dict[tuple[str, str], ModulePlacement]:
        """By the item's type, and its id or, for a page, its slug."""
        found: dict[tuple[str, str], ModulePlacement] = {}
        position = 0
        for module in self._client.rows(Api.MODULES, query={"include[]": "items"}):
            # Canvas leaves out the items of a large module.
            items = module.get("items")
            closed, conditions = not (module["published"] and is_in_dates(module)), self._conditions(module)
            for item in self._client.rows(Api.MODULE_ITEMS, module["id"]) if items is None else items:
                key = item["type"], str(item.get("page_url") or item.get("content_id"))
                earlier = found.get(key, ModulePlacement(position, module=module["name"]))
                shut = earlier.closed or closed or not item.get("published", True)
                found[key] = replace(earlier, closed=shut, conditions=(*earlier.conditions, *conditions))
                position += 1
                if module.get("require_sequential_progress") and item.get("completion_requirement"):
                    conditions.append(f"after item {item['id']}")
        return found

    def placement(self, kind: str, key: object) -> ModulePlacement:
        return self.placements.get((kind, str(key)), ModulePlacement())

    def _conditions(self, module: Record) -> list[str]:
        conditions = [f"after module {each}" for each in module.get("prerequisite_module_ids") or ()]
        try:
            conditions += [f"override {each['id']}" for each in self._client.rows(Api.MODULE_OVERRIDES, module["id"])]
        except LmsNotFound:
            pass  # A Canvas without the route can't assign modules to some students.
        except ApiError:
            conditions.append("unknown overrides")
        return conditions


def is_in_dates(record: Record, moment: float | None = None) -> bool:
    opens, closes = seconds(record.get("unlock_at")), seconds(record.get("lock_at"))
    return (opens or 0) <= (moment or time.time()) < (closes or float("inf"))


def date_sets(quiz: Record) -> list[Record]:
    """Its own dates, and those of each override."""
    return quiz.get("all_dates") or [quiz]
