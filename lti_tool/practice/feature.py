"""Practice, as the rest of the tool sees it."""

from lti_tool.courses import Course, Person
from lti_tool.practice import jobs, page_words
from lti_tool.practice.classroom import Classroom
from lti_tool.practice.forgetting import forget
from lti_tool.practice.tables import practice_of
from lti_tool.practice.views import quizzes, settings, student, teacher
from lti_tool.practice.views.common import blueprint
from lti_tool.rights import Right
from lti_tool.web.feature import Card, Feature
from lti_tool.words import counted

# Importing a module of views adds its routes to the blueprint.
__all__ = ["FEATURE", "quizzes", "settings", "student", "teacher"]


def card(course: Course, viewer: Person) -> Card:
    if practice_of(course.id).pulled_at is None:
        return Card("Not read yet")
    classroom = Classroom(viewer)
    if not classroom.sources:
        return Card("No quiz yet")
    students, odd = classroom.students(), len(classroom.remarks(only_odd=True))
    stuck, unserved = sum(each.stuck > 0 for each in students), sum(not each.offered for each in students)
    marked = any(source.practice for source in classroom.sources.values())
    lines = [
        "" if marked else "Choose the quizzes for practice",
        stuck and f"{counted(stuck, 'student is', 'students are')} stuck",
        odd and f"{counted(odd, 'question behaves', 'questions behave')} oddly",
        unserved and page_words.unserved(unserved).removesuffix("."),
    ]
    headline, *details = [line for line in lines if line] or ["Every student has problems to try"]
    return Card(headline, tuple(details))


FEATURE = Feature(
    title="Practice",
    student_title="Practice",
    purpose="A few problems at the right level for each student, with their progress by concept.",
    blueprint=blueprint,
    right=Right.QUIZZES,
    card=card,
    on_launch=jobs.on_launch,
    schedule=jobs.schedule,
    forget=forget,
    refit=jobs.refit,
)
