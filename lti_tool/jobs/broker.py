"""The Celery application, on Redis or on an embedded transport."""

import logging
import sqlite3
import time
from contextlib import closing
from enum import StrEnum
from functools import cache
from pathlib import Path

from celery import Celery
from celery.signals import setup_logging
from kombu.transport.sqlalchemy import Transport as EmbeddedTransport

from lti_tool.core.logs import start_logging
from lti_tool.core.settings import settings

log = logging.getLogger(__name__)

RUN_TASK = "courselens.run"
RUN_SCHEDULED_TASK = "courselens.run_scheduled"
TICK_TASK = "courselens.tick"


class Queue(StrEnum):
    LMS = "lms"
    ENGINES = "engines"
    SLOW = "slow"


def embedded_broker_file() -> Path:
    return settings().data_file("broker.db")


def reset_embedded_broker() -> None:
    """Start with empty queues. The transport makes its tables and queues on first use, and not safely in parallel."""
    for file in embedded_broker_file().parent.glob(f"{embedded_broker_file().name}*"):
        file.unlink()
    with closing(sqlite3.connect(embedded_broker_file())) as broker:
        broker.execute("PRAGMA journal_mode=WAL")
    with celery_app().connection_for_write() as connection:
        for queue in Queue:
            connection.default_channel.queue_declare(queue.value)


@cache
def celery_app() -> Celery:
    app = Celery("courselens")
    app.conf.update(
        broker_url=settings().broker_url,
        broker_connection_retry_on_startup=True,
        broker_connection_max_retries=None,
        # A message that can't be sent now is sent by the next tick, so no page waits for the broker.
        task_publish_retry=False,
        task_ignore_result=True,
        worker_prefetch_multiplier=1,
        worker_enable_remote_control=False,
    )
    if not settings().broker_url:
        # As a transport option, this would be passed on to SQLAlchemy.
        EmbeddedTransport.polling_interval = 0.2
        app.conf.update(
            broker_url=f"sqla+sqlite:///{embedded_broker_file()}?timeout=60",
            # Each queue has one worker here, and with a limit this transport idles for seconds between jobs.
            worker_prefetch_multiplier=0,
        )
    return app


def send_message(task: str, queue: str, *arguments: int | str, expires: float | None = None) -> bool:
    """Returns whether the broker took it. A later tick makes up for a message that it did not."""
    try:
        celery_app().send_task(task, args=arguments, queue=str(queue), expires=expires)
    except Exception as error:  # Each transport raises its own kinds.
        log.warning("The broker is unreachable (%s)", type(error).__name__)
        return False
    return True


def prune_embedded_broker() -> None:
    """The transport hides a delivered message and never deletes it."""
    if not settings().broker_url:
        with closing(sqlite3.connect(embedded_broker_file(), timeout=60)) as broker, broker:
            broker.execute("DELETE FROM kombu_message WHERE NOT visible")


def log_as_json() -> None:
    """Having a receiver for this signal keeps Celery from setting up logs of its own."""
    start_logging(settings().log_level)
    setup_logging.connect(lambda **details: None, weak=False)


def run_beat() -> None:
    """Celery's own beat goes by the time of day, and so falls silent for as long as the clock has been put back."""
    log_as_json()
    while True:
        send_message(TICK_TASK, Queue.LMS, expires=4 * settings().tick_seconds)
        time.sleep(settings().tick_seconds)
