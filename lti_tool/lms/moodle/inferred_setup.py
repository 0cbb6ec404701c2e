"""A gradebook's weights on a site without the plugin.

No web service gives a column's weight. The user report gives a student's weights, but only for columns in which they
have a grade. For the rest there is arithmetic: the maximum of a Natural total is the sum of the maxima of those
columns whose weight is not 0, and the report of someone without grades, the service account, shows that maximum.
"""

import re
from collections.abc import Collection, Mapping, Sequence
from typing import Any

from lti_tool.lms.moodle.gradebook import Item, Report
from lti_tool.lms.moodle.gradebook_setup import Aggregation, Category, GradebookSetup

_AGGREGATIONS = {
    'title="Natural"': Aggregation.NATURAL,
    "i/agg_sum": Aggregation.NATURAL,
    'title="Weighted mean of grades"': Aggregation.WEIGHTED,
    'title="Calculated grade"': Aggregation.FORMULA,
}
"""The icon beside a total is the only place where a web service says how it is made."""


class InferredSetup(GradebookSetup):
    """The gradebook's structure, and what students' grades show of its weights."""

    def __init__(self, blank: Sequence[Item], table: Sequence[Mapping[str, Any]], report: Report) -> None:
        self.items = {item["id"]: item for item in blank}
        self.categories = {}
        self._report = [{item["id"]: item for item in items} for items in report.values()]
        for row in table:
            name = row.get("itemname", {})
            if found := re.match(r"row_(\d+)_", name.get("id", "")):
                self._add_item(self.items[int(found[1])], row["parentcategories"], name["content"])

    def _add_item(self, item: Item, path: Sequence[int], heading: str) -> None:
        for parent, category_id in zip([None, *path], path, strict=False):
            self.categories.setdefault(category_id, Category(parent))
        category = self.categories[path[-1]]
        if item["itemtype"] not in ("course", "category"):
            category.members.append(item["id"])
            return
        if item.get("rangeformatted") == "&ndash;":
            return  # The total is text, and adds nothing to the one above it.
        category.total = item["id"]
        icon = heading.partition("rowtitle")[0]
        category.aggregation = next(
            (how for sign, how in _AGGREGATIONS.items() if sign in icon), Aggregation.UNWEIGHTED
        )
        if category.parent is not None:
            self.categories[category.parent].members.append(item["id"])

    def all_count(self, item_ids: Collection[int]) -> bool | None:
        passing: dict[int, set[int]] = {}
        for item_id in item_ids:
            for category_id, member in self.ancestors(item_id):
                passing.setdefault(category_id, set()).update([] if member is None else [member])
        verdicts = [self._counts(self.categories[category_id], members) for category_id, members in passing.items()]
        # A formula can reach into any category, whatever the weights there.
        if any(self.categories[category_id].aggregation == Aggregation.FORMULA for category_id in passing):
            return None
        return False if False in verdicts else None if None in verdicts else True

    def _counts(self, category: Category, members: set[int]) -> bool | None:
        """Whether the category's total takes in every one of these members."""
        if category.total is None or category.aggregation == Aggregation.UNWEIGHTED:
            return category.total is not None
        seen = {member: self._observed_weight(member, category.total) for member in category.members}
        if any(seen[member] == "weightless" for member in members):
            return False
        unknown = {member for member in members if seen[member] is None}
        if not unknown:
            return True
        if category.aggregation != Aggregation.NATURAL or "grademax" not in self.items[category.total]:
            return None
        size = {item: round(100 * self.items[item].get("grademax", 0)) for item in (*category.members, category.total)}
        left_out = sum(size[member] for member in seen if seen[member] in (None, "counted")) - size[category.total]
        others = [size[member] for member in seen if seen[member] is None and member not in unknown]
        without_any = _can_sum(others, left_out)
        with_one = any(
            _can_sum([*others, *(size[other] for other in unknown - {member})], left_out - size[member])
            for member in unknown
        )
        return without_any if without_any != with_one else None

    def _observed_weight(self, member: int, total: int) -> str | None:
        """What students' own weights show about a member, if anything."""
        seen = None
        for items in self._report:
            item, frozen = items.get(member, {}), items.get(total, {})
            # Moodle stops updating the weights behind a total that is overridden or locked.
            if "weightraw" not in item or frozen.get("gradeisoverridden") or frozen.get("gradeislocked"):
                continue
            if item["weightraw"] > 0:
                return "extra credit" if item.get("status") == "extra" else "counted"
            if item.get("graderaw") is not None and "status" not in item:
                seen = "weightless"
        return seen


def _can_sum(sizes: Sequence[int], target: int) -> bool:
    """Whether some of the sizes add up to the target. Bit n of `reachable` says whether n can be made."""
    reachable = 1
    for size in sizes:
        reachable |= reachable << max(size, 0)
    return target >= 0 and bool(reachable >> target & 1)
