"""A gradebook's columns and categories, and which of them reach the course total."""

import re
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import Any

from lti_tool.lms.moodle.gradebook import Item


class Aggregation(Enum):
    NATURAL = auto()
    WEIGHTED = auto()
    UNWEIGHTED = auto()
    """Means, the median and so on, from which no column can be left out."""
    FORMULA = auto()
    NO_TOTAL = auto()


@dataclass
class Category:
    parent: int | None
    aggregation: Aggregation = Aggregation.NO_TOTAL
    total: int | None = None
    members: list[int] = field(default_factory=list)
    """Its columns, and the totals of the categories in it."""


class GradebookSetup(ABC):
    items: dict[int, Item]
    categories: dict[int, Category]

    @abstractmethod
    def all_count(self, item_ids: Collection[int]) -> bool | None:
        """Whether the course total takes in every one of these columns. None if that can't be told."""

    def ancestors(self, item_id: int) -> Iterator[tuple[int, int | None]]:
        """Each category from the column's own up to the course, with the member through which the column enters it."""
        member: int | None = item_id
        category_id = self.items[item_id]["categoryid"]
        while category_id is not None:
            yield category_id, member
            member, category_id = self.categories[category_id].total, self.categories[category_id].parent

    def has_formula_over(self, item_id: int) -> bool:
        return any(self.categories[each].aggregation == Aggregation.FORMULA for each, _ in self.ancestors(item_id))


_AGGREGATIONS = {13: Aggregation.NATURAL, 10: Aggregation.WEIGHTED}
_NUMERIC = (1, 2)
"""The grade types “value” and “scale”. The others are “none” and “text”."""
_TOTALS = ("course", "category")


class ExactSetup(GradebookSetup):
    """From the settings themselves, which the plugin gives."""

    def __init__(self, reply: Mapping[str, Any]) -> None:
        self.items = {item["id"]: item for item in reply["items"]}
        self.categories = {each["id"]: Category(each["parent"]) for each in reply["categories"]}
        methods = {each["id"]: each["aggregation"] for each in reply["categories"]}
        for item in (each for each in self.items.values() if each["gradetype"] in _NUMERIC):
            above = item["categoryid"]
            if item["itemtype"] in _TOTALS:
                own, method = self.categories[item["iteminstance"]], methods[item["iteminstance"]]
                own.total, above = item["id"], own.parent
                own.aggregation = (
                    Aggregation.FORMULA if item["calculation"] else _AGGREGATIONS.get(method, Aggregation.UNWEIGHTED)
                )
            if above in self.categories:
                self.categories[above].members.append(item["id"])
        self._outdated = any(item["needsupdate"] for item in self.items.values())
        self._by_weight, self._by_formula = set[int](), set[int]()
        for total in (each.total for each in self.categories.values() if each.parent is None and each.total):
            self._follow(total, self._by_weight)

    def all_count(self, item_ids: Collection[int]) -> bool | None:
        """A formula that names a column may still leave it out, as in taking the higher of two."""
        if not {*item_ids} <= self._by_weight | self._by_formula:
            return False
        return True if {*item_ids} <= self._by_weight else None

    def has_formula_over(self, item_id: int) -> bool:
        return item_id in self._by_formula or super().has_formula_over(item_id)

    def _follow(self, item_id: int, reached: set[int]) -> None:
        if item_id in reached or item_id not in self.items:
            return
        reached.add(item_id)
        item = self.items[item_id]
        if item["calculation"]:
            for named in re.findall(r"##gi(\d+)##", item["calculation"]):
                self._follow(int(named), self._by_formula)
        elif item["itemtype"] in _TOTALS:
            category = self.categories[item["iteminstance"]]
            for member in category.members:
                if self._has_weight(self.items[member], category.aggregation):
                    self._follow(member, reached)

    def _has_weight(self, item: Item, aggregation: Aggregation) -> bool:
        if aggregation == Aggregation.NATURAL:
            # Moodle deals out the weights that nobody has set when it next recalculates, which can be by cron.
            return item["aggregationcoef2"] > 0 or (self._outdated and not item["weightoverride"])
        return bool(aggregation != Aggregation.WEIGHTED or item["aggregationcoef"] > 0)
