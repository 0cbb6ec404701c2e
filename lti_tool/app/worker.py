"""The two Celery tasks, and the process that runs them."""

import logging
import os
import warnings
from collections.abc import Sequence

from celery import Celery
from celery.exceptions import SecurityWarning

from lti_tool.app import models  # noqa: F401
from lti_tool.app.features import FEATURES
from lti_tool.app.mail import mail_due
from lti_tool.app.processes import tune_garbage_collector
from lti_tool.core.database import db, now
from lti_tool.core.installation import installation
from lti_tool.jobs import running
from lti_tool.jobs.broker import RUN_TASK, TICK_TASK, Queue, celery_app, log_as_json, prune_embedded_broker
from lti_tool.privacy.courses import expire_due
from lti_tool.privacy.vectors import follow_erasures

log = logging.getLogger(__name__)

THREADS = {Queue.LMS: 6, Queue.ENGINES: 3, Queue.SLOW: 2}


def tick() -> None:
    """Everything that happens by the clock. Each step is a transaction, and its failure does not stop the others."""
    schedules = [feature.schedule for feature in FEATURES]
    for step in (_record_tick, running.recover, *schedules, mail_due, prune_embedded_broker):
        try:
            step()
            db.commit()
        except Exception:
            log.exception("The scheduled step %s.%s failed", step.__module__, step.__name__)
        finally:
            db.remove()


def _record_tick() -> None:
    """Old data is looked for at the first tick of each hour."""
    state = installation()
    last, state.ticked_at = state.ticked_at, now()
    db.commit()
    if last is None or f"{last:%F %H}" != f"{state.ticked_at:%F %H}":
        expire_due(FEATURES)


def _app(threads: int) -> Celery:
    def run(job_id: int) -> None:
        running.run(job_id, threads)

    app = celery_app()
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
