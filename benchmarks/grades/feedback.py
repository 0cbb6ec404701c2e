"""Reading and describing a large class's written reviews: python -m benchmarks.grades.feedback [STUDENTS]

The tool's own jobs read one Workshop from the sample Moodle, whose time is included, with an empty vector cache.
Each review has a sentence or two under each of three criteria. They come from the model's training text, each with a
place in the work added, so that no sentence is encoded twice.
"""

import sys
from collections import defaultdict
from functools import partial
from pathlib import Path
from random import Random

from sqlalchemy import func, select

from benchmarks.installation import connected_course, temporary_installation
from benchmarks.measure import Cost, measure, print_table
from lti_tool.core.courses import Course
from lti_tool.core.database import db
from lti_tool.features.grades.feedback import jobs, polling
from lti_tool.features.grades.feedback.models import PeerReview
from lti_tool.features.grades.models import Activity
from lti_tool.jobs import running
from lti_tool.jobs.models import Job, State
from lti_tool.jobs.queueing import JobKind
from lti_tool.lms.connect import connect
from sample_lms.moodle.running import running_moodle
from sample_lms.school.peer_work import PeerAssignment, Phase
from sample_lms.synthetic.course import sample_school
from sample_lms.synthetic.peer_work import add_peer_work

TEXT = Path(__file__).parents[2] / "training" / "comments" / "text"


def write_reviews(workshop: PeerAssignment) -> int:
    """Returns the number of words."""
    lines = (line for file in sorted(TEXT.glob("en-peer-*.txt")) for line in file.read_text("utf-8").splitlines())
    sentences, random, words = [line.rpartition("| ")[2] for line in lines if "| " in line], Random(0), 0
    for work in workshop.submissions:
        work.reviews = [review for review in work.reviews if review.reviewer_id != work.author_id]
        for review in work.reviews:
            review.scores = review.scores or [each.maximum for each in workshop.criteria]
            for place in range(len(workshop.criteria)):
                chosen = random.sample(sentences, 1 + (place == 0))
                text = " ".join(f"Line {random.randrange(1, 2000)}: {each}" for each in chosen)
                review.criterion_comments[place], words = text, words + len(text.split())
    return words


def run(kind: JobKind, course: Course) -> list[list[object]]:
    """The job, and those that it leads to."""
    kind.enqueue(course.id)
    db.commit()
    costs: dict[str, list[Cost]] = defaultdict(list)
    while job := db.execute(select(Job.id, Job.kind).filter_by(state=State.QUEUED).order_by(Job.id)).first():
        costs[job.kind].append(measure(partial(running.run, job.id)))
        if (ended := db.get_one(Job, job.id)).state != State.DONE:
            raise RuntimeError(f"{job.kind}: {ended.error}")
    return [
        [name, sum(each.seconds for each in own), sum(each.cpu_seconds for each in own), round(own[-1].peak_mb)]
        for name, own in costs.items()
    ]


def main(students: int) -> None:
    school = sample_school(students, (add_peer_work,))
    sample = school.courses[0]
    workshop = sample.all(PeerAssignment)[0]
    sample.activities, workshop.phase = [workshop], Phase.ASSESSMENT
    words = write_reviews(workshop)
    with running_moodle(school) as moodle:
        course = connected_course(moodle)
        (details,) = connect(course).peer_reviews.activities()
        db.add(Activity(course_id=course.id, lms_id=details.id, details=details))
        rows = run(jobs.read, course)
        rows += ([f"{name}, with nothing new", *cost] for name, *cost in run(polling.poll, course))
    print(f"{db.scalar(select(func.count(PeerReview.id))):,} reviews, {words:,} words")
    print_table(["Job", "Seconds", "CPU seconds", "Peak MB"], rows)


if __name__ == "__main__":
    with temporary_installation():
        main(int(sys.argv[1]) if sys.argv[1:] else 3000)
