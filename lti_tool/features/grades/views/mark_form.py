"""Reading a mark from a form: a bare grade, or the marking screen's rubric and comment too."""

from dataclasses import replace

from flask import request

from engines.errors import UserError
from engines.messages import _
from lti_tool.features.grades import marks
from lti_tool.features.grades.cells import same_grade
from lti_tool.features.grades.marks import Mark
from lti_tool.features.grades.rows import GradeRow
from lti_tool.lms.marking import Criterion
from lti_tool.web.access import current_person
from lti_tool.web.forms import number_field, text_field
from lti_tool.web.undo import fingerprint, require_unchanged


def has_grade() -> bool:
    return any(text.strip() for name, text in request.form.items() if name.startswith(("points", "criterion-")))


def read_mark(row: GradeRow) -> Mark:
    """Locks the row, and refuses the form if the mark has changed since its page was shown."""
    marks.lock(row)
    before, maximum = marks.mark_of(row), row.activity.max_points()
    criteria, given = _rubric(row)
    if given and not request.form.get("points", "").strip():
        percent = _total(criteria, given)
    else:
        percent = 100 * number_field("points", _("A grade"), 0, maximum) / maximum
    # The form shows a mark to two decimals, and saving it again must not move it.
    if before.mark is not None and round(before.mark * maximum / 100, 2) == round(percent * maximum / 100, 6):
        percent = before.mark
    unchanged = same_grade(before.mark, percent)
    mark = replace(
        before,
        mark=percent,
        mark_calibrates="stands_only" not in request.form,
        mark_criteria=given or (before.mark_criteria if unchanged and not criteria else None),
        # Adding a comment or a reply leaves a colleague's mark on that colleague's scale.
        marker_id=before.marker_id if unchanged else current_person().id,
    )
    if "comment" in request.form:
        mark = replace(mark, mark_comment=text_field("comment", _("A comment"), marks.MAX_COMMENT) or None)
    elif before.mark is None:
        # A draft goes to the student only from a form that showed it.
        mark = replace(mark, mark_comment=None)
    if mark != before:
        require_unchanged(row.marking_state, _("{name}'s mark or work", name=row.student.name))
    return mark


def _rubric(row: GradeRow) -> tuple[tuple[Criterion, ...], dict[str, float]]:
    if "rubric" not in request.form:
        return (), {}
    criteria = row.activity.rubric.criteria if row.activity.rubric else ()
    if request.form["rubric"] != fingerprint(criteria):
        raise UserError(_("The rubric has been changed in the meantime, so nothing was saved. Look at it again."))
    return criteria, {
        each.key: number_field(f"criterion-{number}", f"“{each.name}”", each.low, each.high)
        for number, each in enumerate(criteria, 1)
        if request.form.get(f"criterion-{number}", "").strip()
    }


def _total(criteria: tuple[Criterion, ...], given: dict[str, float]) -> float:
    if missing := next((each for each in criteria if each.key not in given), None):
        raise UserError(_("Give points for “{name}” too, or type the grade itself.", name=missing.name))
    return sum(each.weight * each.percent(given[each.key]) for each in criteria) / sum(each.weight for each in criteria)
