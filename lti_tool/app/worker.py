"""The Celery tasks, and the process that runs them."""

import logging
import os
import warnings
from collections.abc import Callable, Sequence

from celery import Celery
from celery.exceptions import SecurityWarning

from lti_tool.app import absences, mail, models  # noqa: F401
from lti_tool.app.features import FEATURES
from lti_tool.app.processes import tune_garbage_collector
from lti_tool.core import clock
from lti_tool.core.database import db, now
from lti_tool.core.installation import installation
from lti_tool.core.settings import settings
from lti_tool.jobs import running
from lti_tool.jobs.broker import (
    RUN_SCHEDULED_TASK,
    RUN_TASK,
    TICK_TASK,
    Queue,
    celery_app,
    log_as_json,
    prune_embedded_broker,
)
from lti_tool.lti import tool_keys
from lti_tool.privacy.courses import expire_due
from lti_tool.privacy.vectors import follow_erasures

log = logging.getLogger(__name__)

THREADS = {Queue.LMS: 6, Queue.ENGINES: 3, Queue.SLOW: 2}


def tick() -> None:
    """Everything that happens by the clock. Each step is a transaction, and its failure does not stop the others."""
    try:
        state = installation()
        last = state.ticked_at
        clock.record_tick()
        db.commit()
    finally:
        db.remove()
    steps: list[Callable[[], None]] = []
    # Just after a jump or an outage every heartbeat looks old, so the workers get until the next tick to show life.
    if last and abs((now() - last).total_seconds()) < settings().job_timeout:
        steps.append(running.recover_from_dead_workers)
    steps += [running.send_again, *(feature.schedule for feature in FEATURES), running.wake_for_scheduled]
    steps += [mail.mail_due, prune_embedded_broker]
    if last is None or f"{last:%F %H}" != f"{state.ticked_at:%F %H}":
        steps += [running.delete_old, _look_after_old_data, absences.look_for_absent_teachers]
    for step in steps:
        try:
            step()
            db.commit()
        except Exception:
            log.exception("The scheduled step %s.%s failed", step.__module__, step.__name__)
        finally:
            db.remove()


def _look_after_old_data() -> None:
    if clock.is_trusted():
        tool_keys.undo_clock_jump()
        expire_due(FEATURES)
    else:
        log.warning("The clock has jumped, or CourseLens was off. Nothing expires until it has run on for a while")


def _app(threads: int) -> Celery:
    def run(job_id: int) -> None:
        running.run(job_id, threads)

    def run_scheduled(queue: str) -> None:
        running.run_scheduled(queue, threads)

    app = celery_app()
    app.task(name=RUN_SCHEDULED_TASK)(run_scheduled)
    app.task(name=RUN_TASK)(run)
    app.task(name=TICK_TASK)(tick)
    return app


def run_worker(queues: Sequence[Queue], threads: int | None) -> None:
    log_as_json()
    tune_garbage_collector()
    follow_erasures()
    threads = threads or sum(THREADS[queue] for queue in queues)
    if list(queues) == [Queue.SLOW]:
        os.nice(10)
    # Celery's warning about running as root concerns pickled messages, which we never accept.
    warnings.simplefilter("ignore", SecurityWarning)
    # Threads, because CUDA does not survive a fork and the encoder is loaded once for all of them.
    _app(threads).worker_main(
        [
            "--quiet",
            "worker",
            "--pool=threads",
            f"--concurrency={threads}",
            f"--queues={','.join(queues)}",
            f"--hostname={'-'.join(queues)}-{os.getpid()}@%h",
            "--without-gossip",
            "--without-mingle",
            "--without-heartbeat",
        ]
    )
