"""A help forum, in which some posts need staff and most don't."""

from sample_lms.school.forums import Forum
from sample_lms.synthetic.cohort import Cohort

_THREADS = (
    ("Hello from Lab A", "Hi all, I am new to programming and looking forward to the term.", None),
    (
        "Quiz will not open",
        "The loops quiz is closed, but it is due tonight. Could someone open it?",
        None,
    ),
    ("Slides for week 2", "The link to the week 2 slides is broken. Could you fix it?", "Fixed, thank you."),
    ("A good video", "This video on recursion finally made it click for me. Recommended!", None),
    ("Missing mark", "I handed in the sorting exercise on time, but the gradebook shows zero. Please check it.", None),
    ("Study group", "A few of us meet in the library on Thursdays. Everyone is welcome.", None),
)


def add_forum(cohort: Cohort) -> None:
    school, course = cohort.school, cohort.course
    forum = Forum(id=school.new_id(), module_id=school.new_id(), title="Questions and answers")
    for student, (subject, text, reply) in zip(course.students, _THREADS, strict=False):
        post = forum.post(school.new_id(), student.id, text, subject=subject)
        if reply:
            forum.post(school.new_id(), course.teacher.id, reply, to=post)
    course.activities.append(forum)
