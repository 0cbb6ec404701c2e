"""HTTP requests that reading quizzes takes, counted by the sample Moodle: `python -m benchmarks.practice.pull`."""

from collections.abc import Callable

from benchmarks.installation import connected_course, temporary_installation
from benchmarks.measure import print_table
from engines.progress import silent
from lti_tool.core.courses import people_of
from lti_tool.features.practice import jobs
from sample_lms.moodle.running import running_moodle
from sample_lms.school.quizzes import Quiz
from sample_lms.synthetic.course import sample_school
from sample_lms.synthetic.quizzes import add_quizzes

CLASSES = (30, 120, 500)


def row(students: int) -> list[object]:
    school = sample_school(students, [add_quizzes])
    (sample,) = school.courses
    active = {student.id for student in sample.students}
    attempts = sum(each.user_id in active for quiz in sample.all(Quiz) for each in quiz.attempts)
    with running_moodle(school) as moodle:
        course = connected_course(moodle)

        def requests_of(job: Callable[..., None]) -> int:
            moodle.traffic.calls.clear()
            job(course, silent)
            return len(moodle.traffic.requests)

        first, second = requests_of(jobs.pull), requests_of(jobs.pull)
        for person in people_of(course).values():
            jobs.on_launch(course, person)
        launches = requests_of(jobs.refresh)
    unbatched = students + attempts
    return [students, attempts, unbatched, first, f"{unbatched / first:.0f}×", second, launches]


def main() -> None:
    with temporary_installation():
        header = (
            "Students",
            "Attempts",
            "One call each",
            "First pull",
            "Fewer by",
            "Second pull",
            "All launch at once",
        )
        print_table(header, map(row, CLASSES))


if __name__ == "__main__":
    main()
