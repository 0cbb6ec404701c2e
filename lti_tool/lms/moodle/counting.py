"""Whether the course total counts a Workshop's column and ours both, and what the teacher can do about it."""

from engines.messages import _, sentences
from lti_tool.core.lms_errors import LmsNotFound
from lti_tool.lms.moodle import gradebook
from lti_tool.lms.moodle.client import Call
from lti_tool.lms.moodle.course_client import CourseClient
from lti_tool.lms.moodle.gradebook import Gradebook, Item
from lti_tool.lms.moodle.gradebook_setup import Aggregation, ExactSetup, GradebookSetup
from lti_tool.lms.moodle.inferred_setup import InferredSetup
from lti_tool.lms.moodle.needs import EVERY_GRADE
from lti_tool.lms.peer_review import Column, Counting

_OPEN_SETUP = _("In Moodle open Grades and choose “Gradebook setup”.")
_SAMPLE_SIZE = 50
"""Whether a column has a weight is the same for everyone, so a sample of the class is enough."""


def counting(
    course: CourseClient, grades: Gradebook, workshop_id: str, column: Column | None, reviewing: bool
) -> Counting:
    setup = _read_setup(course, grades)
    ours = _our_item(setup, column) if column else None
    theirs = next(filter(gradebook.workshop_item(workshop_id, reviewing), setup.items.values()), None)
    theirs_counts, ours_counts = (setup.all_count([item["id"]]) if item else False for item in (theirs, ours))
    restore = _restore_advice(setup, theirs) if theirs else _("Give the Workshop points in its settings in Moodle.")
    if theirs is None or ours is None or (twice := setup.all_count([theirs["id"], ours["id"]])) is False:
        return Counting(False, "", theirs_counts, ours_counts, restore)
    return Counting(twice, _advice(setup, theirs, ours, sure=bool(twice)), theirs_counts, ours_counts, restore)


def column_counts(course: CourseClient, grades: Gradebook, column: Column) -> bool | None:
    setup = _read_setup(course, grades)
    return setup.all_count([_our_item(setup, column)["id"]])


def _read_setup(course: CourseClient, grades: Gradebook) -> GradebookSetup:
    (exact,) = course.fetch([Call("local_courselens_get_grade_setup", {"courseid": course.id}, optional=True)])
    if exact:
        return ExactSetup(exact)
    table = Call("gradereport_user_get_grades_table", {"courseid": course.id, "userid": course.account_id})
    blank, tables = course.fetch([gradebook.items_call(course, course.account_id), table], EVERY_GRADE)
    students = grades.students()
    sample = grades.report(students[:: 1 + len(students) // _SAMPLE_SIZE])
    return InferredSetup(blank["usergrades"][0]["gradeitems"], tables["tables"][0]["tabledata"], sample)


def _our_item(setup: GradebookSetup, column: Column) -> Item:
    ours = next(filter(gradebook.column_item(column), setup.items.values()), None)
    if ours is None:
        raise LmsNotFound(_("The CourseLens column is no longer in the gradebook."))
    return ours


def _restore_advice(setup: GradebookSetup, theirs: Item) -> str:
    name = theirs["itemname"]
    above = [setup.categories[category].aggregation for category, __ in setup.ancestors(theirs["id"])]
    if setup.has_formula_over(theirs["id"]):
        step = _("In the total's menu choose “Edit calculation”, and make it use “{name}” again.", name=name)
    elif Aggregation.NO_TOTAL in above or above[0] == Aggregation.UNWEIGHTED:
        step = _("Move “{name}” into a category that counts.", name=name)
    elif above[0] == Aggregation.NATURAL:
        step = _("In the row of “{name}”, untick the box under Weights, and click “Save changes”.", name=name)
    else:
        step = _("In the row of “{name}”, set the weight that it had, and click “Save changes”.", name=name)
    return sentences(_OPEN_SETUP, step)


def _advice(setup: GradebookSetup, theirs: Item, ours: Item, sure: bool) -> str:
    old, new = theirs["itemname"], ours["itemname"]
    above = [
        setup.categories[category].aggregation
        for item in (theirs, ours)
        for category, __ in setup.ancestors(item["id"])
    ]
    if any(setup.has_formula_over(item["id"]) for item in (theirs, ours)):
        return sentences(
            _("A total in this gradebook is a formula, which CourseLens can't read."),
            _OPEN_SETUP,
            _(
                "In that total's menu choose “Edit calculation”, and make it use “{new}” in place of “{old}”.",
                new=new,
                old=old,
            ),
        )
    if above[0] == Aggregation.UNWEIGHTED:
        step = _(
            "Choose Add, then “Add category”. Name it “Not counted”, choose any aggregation but Natural, set "
            "“Grade type” to None, and save. Then move “{old}” into that category.",
            old=old,
        )
        return sentences(_OPEN_SETUP, step)
    if above[0] == Aggregation.NATURAL:
        step = _(
            "In the row of “{old}”, tick the box under Weights, set the weight to 0, and click “Save changes”.", old=old
        )
    else:
        step = _("In the row of “{old}”, set the weight to 0, and click “Save changes”.", old=old)
    steps = [_OPEN_SETUP, step]
    if theirs["categoryid"] != ours["categoryid"]:
        steps.append(_("Move “{new}” into the same category, so that it takes the other's place.", new=new))
    if Aggregation.WEIGHTED in above:
        steps.append(_("Give “{new}” the weight that the other had.", new=new))
    return sentences(*steps, None if sure else _why_unsure(theirs, Aggregation.WEIGHTED in above))


def _why_unsure(theirs: Item, weighted: bool) -> str:
    if "grademax" not in theirs:
        return _(
            "So that CourseLens can check: In Moodle open Grades, choose “Course grade settings”, and under "
            "“User report” set “Show ranges” and “Show weightings” to Show."
        )
    if weighted:
        return _("Moodle shows CourseLens these weights only once both columns hold grades.")
    return _(
        "If you have done so: Moodle shows that a column of this size is left out, but not which. CourseLens "
        "can check for itself if you move both columns into a category of their own."
    )
