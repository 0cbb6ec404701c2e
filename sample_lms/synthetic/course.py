"""A synthetic course in introductory programming."""

from collections.abc import Callable, Sequence

from sample_lms.school.records import ASSISTANT, STUDENT, TEACHER, Course, Group, School
from sample_lms.synthetic.cohort import Cohort, names
from sample_lms.synthetic.forums import add_forum
from sample_lms.synthetic.material import add_material
from sample_lms.synthetic.peer_work import add_peer_work
from sample_lms.synthetic.quizzes import add_quizzes
from sample_lms.synthetic.surveys import add_surveys
from sample_lms.synthetic.written_reviews import add_written_reviews

Part = Callable[[Cohort], None]
PARTS: tuple[Part, ...] = (
    add_peer_work,
    add_quizzes,
)
DEMO_PARTS: tuple[Part, ...] = (*PARTS, add_written_reviews, add_surveys, add_forum, add_material)
"""With those that take the language model to read, which most tests do without."""

SECTIONS = ["General", "Values and decisions", "Loops and lists", "Functions and recursion", "Sorting and searching"]
SMALLEST_CLASS = 12


def sample_school(students: int = 120, parts: Sequence[Part] = PARTS) -> School:
    school = School()
    add_course(school, students, parts)
    return school


def add_course(school: School, students: int = 120, parts: Sequence[Part] = PARTS) -> Course:
    """A course with people of its own: a teacher, an assistant in the first group, the students, and one suspended."""
    if students < SMALLEST_CLASS:
        raise ValueError(f"The sample course needs at least {SMALLEST_CLASS} students to hold each of its cases.")
    code = f"CS{101 + len(school.courses)}"
    course = Course(school.new_id(), f"{code} Introduction to Programming (synthetic)", code, list(SECTIONS))
    course.groups = [Group(school.new_id(), f"Lab {letter}") for letter in ("ABCD" if students >= 60 else "AB")]
    cohort = Cohort(school, course, {}, seed=len(school.courses))
    random = cohort.random("people")

    teacher, assistant, *learners = (school.add_user(*name) for name in names(students + 3, random))
    course.enrol(teacher, TEACHER)
    course.enrol(assistant, ASSISTANT, course.groups[0])
    for place, user in enumerate(learners):
        course.enrol(user, STUDENT, course.groups[place % len(course.groups)])
        cohort.ability[user.id] = random.gauss(0, 1)
    course.enrolments[learners[-1].id].suspended = True

    for add_part in parts:
        add_part(cohort)
    school.courses.append(course)
    return course
