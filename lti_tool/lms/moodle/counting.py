"""Whether the course total counts a Workshop's column and ours both.

No web service gives a column's weight. The user report gives a student's weights, but only for columns in which they
have a grade. For the rest there is arithmetic: the maximum of a Natural total is the sum of the maxima of those
columns whose weight is not 0, and the report of someone without grades, the service account, shows that maximum.
"""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import Any

from lti_tool.core.lms_errors import LmsNotFound
from lti_tool.lms.moodle import gradebook
from lti_tool.lms.moodle.client import Call
from lti_tool.lms.moodle.course_client import CourseClient
from lti_tool.lms.moodle.gradebook import REPORT_SETTINGS, Gradebook, Item, Report
from lti_tool.lms.moodle.needs import EVERY_GRADE
from lti_tool.lms.peer_review import Column, Counting

_OPEN_SETUP = "In Moodle open Grades and choose “Gradebook setup”."
_SAMPLE_SIZE = 50
"""Whether a column has a weight is the same for everyone, so a sample of the class is enough."""


class Aggregation(Enum):
    NATURAL = auto()
    WEIGHTED = auto()
    UNWEIGHTED = auto()
    """Means, the median and so on, from which no column can be left out."""
    FORMULA = auto()
    NO_TOTAL = auto()


_AGGREGATIONS = {
    'title="Natural"': Aggregation.NATURAL,
    "i/agg_sum": Aggregation.NATURAL,
    'title="Weighted mean of grades"': Aggregation.WEIGHTED,
    'title="Calculated grade"': Aggregation.FORMULA,
}
"""The icon beside a total is the only place where a web service says how it is made."""


@dataclass
class Category:
    parent: int | None
    aggregation: Aggregation = Aggregation.NO_TOTAL
    total: int | None = None
    members: list[int] = field(default_factory=list)
    """Its columns, and the totals of the categories in it."""


def counting(
    course: CourseClient, grades: Gradebook, workshop_id: str, column: Column | None, reviewing: bool
) -> Counting:
    setup = _read_setup(course, grades)
    ours = _our_item(setup, column) if column else None
    theirs = next(filter(gradebook.workshop_item(workshop_id, reviewing), setup.items.values()), None)
    theirs_counts, ours_counts = (setup.all_count([item["id"]]) if item else False for item in (theirs, ours))
    restore = _restore_advice(setup, theirs) if theirs else "Give the Workshop points in its settings in Moodle."
    if theirs is None or ours is None or (twice := setup.all_count([theirs["id"], ours["id"]])) is False:
        return Counting(False, "", theirs_counts, ours_counts, restore)
    return Counting(twice, _advice(setup, theirs, ours, sure=bool(twice)), theirs_counts, ours_counts, restore)


def column_counts(course: CourseClient, grades: Gradebook, column: Column) -> bool | None:
    setup = _read_setup(course, grades)
    return setup.all_count([_our_item(setup, column)["id"]])


def _read_setup(course: CourseClient, grades: Gradebook) -> "GradebookSetup":
    table = Call("gradereport_user_get_grades_table", {"courseid": course.id, "userid": course.account_id})
    blank, tables = course.fetch([gradebook.items_call(course, course.account_id), table], EVERY_GRADE)
    students = grades.students()
    sample = grades.report(students[:: 1 + len(students) // _SAMPLE_SIZE])
    return GradebookSetup(blank["usergrades"][0]["gradeitems"], tables["tables"][0]["tabledata"], sample)


def _our_item(setup: "GradebookSetup", column: Column) -> Item:
    ours = next(filter(gradebook.column_item(column), setup.items.values()), None)
    if ours is None:
        raise LmsNotFound("The CourseLens column is no longer in the gradebook.")
    return ours


class GradebookSetup:
    """The gradebook's structure, and what students' grades show of its weights."""

    def __init__(self, blank: Sequence[Item], table: Sequence[Mapping[str, Any]], report: Report) -> None:
        self.items = {item["id"]: item for item in blank}
        self.categories: dict[int, Category] = {}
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

    def ancestors(self, item_id: int) -> Iterator[tuple[int, int | None]]:
        """Each category from the column's own up to the course, with the member through which the column enters it."""
        member: int | None = item_id
        category_id = self.items[item_id]["categoryid"]
        while category_id is not None:
            yield category_id, member
            member, category_id = self.categories[category_id].total, self.categories[category_id].parent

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


def _restore_advice(setup: GradebookSetup, theirs: Item) -> str:
    name = f"“{theirs['itemname']}”"
    above = [setup.categories[category].aggregation for category, _ in setup.ancestors(theirs["id"])]
    if Aggregation.FORMULA in above:
        return f"{_OPEN_SETUP} In the total's menu choose “Edit calculation”, and make it use {name} again."
    if Aggregation.NO_TOTAL in above or above[0] == Aggregation.UNWEIGHTED:
        return f"{_OPEN_SETUP} Move {name} into a category that counts."
    step = "untick the box under Weights" if above[0] == Aggregation.NATURAL else "set the weight that it had"
    return f"{_OPEN_SETUP} In the row of {name}, {step}, and click “Save changes”."


def _advice(setup: GradebookSetup, theirs: Item, ours: Item, sure: bool) -> str:
    old, new = f"“{theirs['itemname']}”", f"“{ours['itemname']}”"
    start = _OPEN_SETUP
    above = [
        setup.categories[category].aggregation for item in (theirs, ours) for category, _ in setup.ancestors(item["id"])
    ]
    if Aggregation.FORMULA in above:
        return (
            f"A total in this gradebook is a formula, which CourseLens can't read. {start} In that total's menu choose "
            f"“Edit calculation”, and make it use {new} in place of {old}."
        )
    if above[0] == Aggregation.UNWEIGHTED:
        return (
            f"{start} Choose Add, then “Add category”. Name it “Not counted”, choose any aggregation but Natural, set "
            f"“Grade type” to None, and save. Then move {old} into that category."
        )
    tick = "tick the box under Weights, " if above[0] == Aggregation.NATURAL else ""
    steps = f"{start} In the row of {old}, {tick}set the weight to 0, and click “Save changes”."
    if theirs["categoryid"] != ours["categoryid"]:
        steps += f" Move {new} into the same category, so that it takes the other's place."
    if Aggregation.WEIGHTED in above:
        steps += f" Give {new} the weight that the other had."
    if sure:
        return steps
    if "grademax" not in theirs:
        return (
            f"{steps} So that CourseLens can check: {REPORT_SETTINGS} set “Show ranges” and “Show weightings” to Show."
        )
    if Aggregation.WEIGHTED in above:
        return f"{steps} Moodle shows CourseLens these weights only once both columns hold grades."
    return (
        f"{steps} If you have done so: Moodle shows that a column of this size is left out, but not which. CourseLens "
        "can check for itself if you move both columns into a category of their own."
    )
