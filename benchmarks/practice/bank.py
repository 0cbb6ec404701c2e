"""Importing a large bank, and its pages with a busy class: `python -m benchmarks.practice.bank [EXPORT...]`.

Without files, the bank is 5,000 synthetic questions with maths.
"""

import resource
import sys
from collections.abc import Iterator
from functools import partial
from io import BytesIO
from pathlib import Path
from random import Random

from flask.testing import FlaskClient
from sqlalchemy import insert, select

from benchmarks.installation import connected_course, temporary_installation
from benchmarks.measure import measure, print_table
from lti_tool.app.web import create_app
from lti_tool.core.courses import people_of
from lti_tool.core.database import db, now
from lti_tool.core.rights import Role
from lti_tool.core.roster import store_roster
from lti_tool.features.practice.bank.models import Answer, Category, HostedQuestion
from lti_tool.jobs import running
from lti_tool.jobs.models import Job, State
from lti_tool.lms.connect import connect
from lti_tool.lms.staff import refresh_rights
from lti_tool.web.visits import start_visit
from sample_lms.moodle.running import running_moodle
from sample_lms.school.quizzes import Question
from sample_lms.synthetic.course import sample_school
from sample_lms.synthetic.question_export import from_quiz, moodle_xml

CATEGORIES, QUESTIONS_EACH, STUDENTS, ANSWERS_EACH = 100, 50, 3000, 50
Figures = Iterator[tuple[str, str]]


def synthetic_export() -> bytes:
    def question(number: int) -> str:
        text = rf"After x = f({number}), which is the value of \(\frac{{x^2 + {number}}}{{\sqrt{{x}}}}\) in this case?"
        return from_quiz(Question(text, tuple(rf"\({number} + {each}x\)" for each in range(4))))

    firsts = range(0, CATEGORIES * QUESTIONS_EACH, QUESTIONS_EACH)
    return moodle_xml({f"Topic {each}": map(question, range(each, each + QUESTIONS_EACH)) for each in firsts})


def cpu_seconds() -> float:
    """With the reader's process, which has ended by the end of a long job."""
    return sum(sum(resource.getrusage(who)[:2]) for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))


def run_jobs(kind: str = "") -> float:
    start, waiting = cpu_seconds(), select(Job.id).where(Job.state == State.QUEUED, Job.kind.contains(kind))
    while job_id := db.scalar(waiting.order_by(Job.id)):
        running.run(job_id)
        if error := db.get_one(Job, job_id).error:
            raise RuntimeError(error)
    return cpu_seconds() - start


def imports(client: FlaskClient, home: str, files: dict[str, bytes]) -> Figures:
    for label in ("Import", "The same export again"):
        client.post(f"{home}bank/imports", data={"files": [(BytesIO(files[name]), name) for name in files]})
        seconds = run_jobs("import")
        peaks = (resource.getrusage(who).ru_maxrss for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
        questions = len(db.scalars(select(HostedQuestion.id)).all())
        yield f"{label}, {questions:,} questions", f"{seconds:.1f} s, {sum(peaks) / 1024:.0f} MB at most"


def practise(client: FlaskClient, home: str, students: list[int]) -> Figures:
    run_jobs()
    client.post(f"{home}bank/categories", data={"action": "open", "id": db.scalars(select(Category.id)).all()})
    random, questions = Random(0), db.scalars(select(HostedQuestion.id)).all()[:1000]
    for student in students:
        given = ((each, random.choice("aaabc")) for each in random.sample(questions, ANSWERS_EACH))
        own = {"student_id": student, "answered_at": now()}
        db.execute(insert(Answer), [own | {"question_id": q, "response": r, "fraction": r == "a"} for q, r in given])
    db.commit()
    yield f"Fitting {len(students) * ANSWERS_EACH:,} answers by {len(students):,} students", f"{run_jobs():.1f} s"


def pages(client: FlaskClient, home: str, student: int) -> Figures:
    addresses = (
        *("bank", "bank/questions", "bank/questions?q=value+12", "bank/questions?show=offered&page=50"),
        *("bank/questions/1", "mistakes", "students", "students?category=1", "", ".."),
        *("students?topic=Topic+0", "students?show=stuck", f"students/{student}", "ties", "ties?q=value+12"),
        *("quizzes", "questions", "settings"),
    )
    for address in addresses:
        get = partial(client.get, home + address if address != ".." else home.removesuffix("practice/"))
        if get().status_code != 200:
            raise RuntimeError(f"{address} failed")
        yield f"practice/{address}", f"{1000 * measure(get, repeats=3).cpu_seconds:.0f} ms"
    everything = {"decision": "exclude", "all": len(db.scalars(select(HostedQuestion.id)).all())}
    excluding = measure(partial(client.post, f"{home}bank/questions", data=everything))
    yield "Excluding every question", f"{1000 * excluding.cpu_seconds:.0f} ms"


def figures(files: dict[str, bytes]) -> Figures:
    school, app = sample_school(STUDENTS, ()), create_app()
    app.config["WTF_CSRF_ENABLED"] = False
    (sample,) = school.courses
    with running_moodle(school) as moodle:
        course = connected_course(moodle)
        store_roster(course, connect(course).roster())
        db.commit()
        people, client = people_of(course), app.test_client()
        refresh_rights(course, teacher := people[str(sample.teacher.id)])
        with app.app_context():
            client.environ_base["HTTP_AUTHORIZATION"] = f"Bearer {start_visit(teacher, Role.STAFF)}"
            db.commit()
        home = f"/courses/{course.id}/practice/"
        yield from imports(client, home, files)
        yield from practise(client, home, [people[str(each.id)].id for each in sample.students])
        yield from pages(client, home, people[str(sample.students[0].id)].id)


def main(paths: list[str]) -> None:
    files = {Path(each).name: Path(each).read_bytes() for each in paths} or {"bank.xml": synthetic_export()}
    with temporary_installation():
        print_table(("", "CPU time"), figures(files))


if __name__ == "__main__":
    main(sys.argv[1:])
