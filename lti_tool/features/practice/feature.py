"""Practice, as the rest of the tool sees it."""

from flask import url_for

from engines.messages import _, ngettext
from lti_tool.core.courses import Course, Person
from lti_tool.core.rights import Right
from lti_tool.features.practice import jobs, wording
from lti_tool.features.practice.bank import jobs as bank_jobs
from lti_tool.features.practice.bank.holds import has_bank
from lti_tool.features.practice.bank.tasks import bank_tasks
from lti_tool.features.practice.classroom import Classroom
from lti_tool.features.practice.erasure import forget
from lti_tool.features.practice.models import practice_of
from lti_tool.features.practice.views import concept_map, quizzes, revision, settings, student, teacher, ties, uploads
from lti_tool.features.practice.views.bank import categories
from lti_tool.features.practice.views.common import blueprint, for_teachers
from lti_tool.web.feature import Card, Feature, Task, Urgency

# Importing a module of views adds its routes to the blueprint.
__all__ = [
    "FEATURE",
    "categories",
    "concept_map",
    "quizzes",
    "revision",
    "settings",
    "student",
    "teacher",
    "ties",
    "uploads",
]


def card(course: Course, viewer: Person) -> Card | None:
    if practice_of(course.id).pulled_at is None:
        return None
    classroom = Classroom(viewer)
    if not (classroom.sources or has_bank(course.id)):
        return Card(_("No quiz yet"))
    students, tasks = classroom.students(), bank_tasks(course.id) if viewer.may(Right.EDIT) else []
    served = sum(each.suggestion_count > 0 for each in students)
    marked = any(source.practice for source in classroom.sources.values())
    if stuck := sum(each.stuck_tries > 0 for each in students):
        text = ngettext("{count} student is stuck", "{count} students are stuck", stuck)
        url = url_for("practice.students", show="stuck")
        tasks.append(Task(Urgency.SOON, text, url, _("Most of their recent tries are on problems that stay unsolved.")))
    if odd := len(classroom.analyses(only_odd=True)):
        text = ngettext("{count} question behaves oddly", "{count} questions behave oddly", odd)
        url = url_for("practice.questions", show="odd")
        tasks.append(Task(Urgency.SOON, text, url, _("The key or the wording may be wrong.")))
    if viewer.may(Right.EDIT) and served < len(students) and not has_bank(course.id):
        text = _("Open more quizzes for practice") if marked else _("Choose the quizzes for practice")
        about = wording.without_problems(len(students) - served)
        tasks.append(Task(Urgency.LATER, text, url_for("practice.quizzes"), about))
    return Card(
        ngettext(
            "{served} of {count} student with problems to try",
            "{served} of {count} students with problems to try",
            len(students),
            served=served,
        ),
        tasks,
    )


def schedule() -> None:
    jobs.schedule()
    bank_jobs.schedule()


FEATURE = Feature(
    title=_("Practice"),
    student_title=_("Practice"),
    purpose=_("A few problems at the right level for each student, with their progress by concept."),
    blueprint=blueprint,
    rights=for_teachers.rights,
    card=card,
    on_launch=jobs.on_launch,
    schedule=schedule,
    forget=forget,
    refit=jobs.refit,
)
