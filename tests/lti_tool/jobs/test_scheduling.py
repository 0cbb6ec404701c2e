from collections import Counter
from datetime import timedelta

import pytest
from sqlalchemy import select, update

from lti_tool.core.courses import Course
from lti_tool.core.database import db, now
from lti_tool.jobs.broker import Queue
from lti_tool.jobs.models import Job
from lti_tool.jobs.queueing import JobKind
from lti_tool.jobs.scheduling import repeat
from support.installation import add_course, on_both_databases

KIND = JobKind("test.work", "Working", Queue.LMS, "test", lambda course, progress: None, None, shown=True)


@pytest.fixture
def course_ids(installation):
    first = add_course()
    db.add_all(Course(platform_id=first.platform_id, context_id=f"c{each}", lms_id="", title="") for each in range(119))
    return db.scalars(select(Course.id)).all()


def started(course_ids):
    repeat(KIND, dict.fromkeys(course_ids, timedelta(hours=1)))
    return db.scalars(update(Job).filter_by(state="queued").values(state="done").returning(Job.course_id)).all()


@on_both_databases
def test_courses_that_are_all_due_at_once_are_spread_over_their_interval(course_ids, clock):
    batches = []
    for _ in range(130):
        batches.append(started(course_ids))
        clock.move(minutes=1)
    assert max(map(len, batches)) == 5
    runs = Counter(each for batch in batches for each in batch)
    assert set(runs) == set(course_ids)
    assert 220 <= runs.total() <= 270


def test_expired_and_paused_courses_are_left_alone(course_ids):
    expired, paused, other = course_ids[:3]
    db.get(Course, expired).expired_at, db.get(Course, paused).paused = now(), True
    assert started([expired, paused, other]) == [other]
