"""The compose file's own commands, as local processes on real PostgreSQL and Redis."""

import os
import secrets
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import yaml
from sqlalchemy import select
from sqlalchemy.exc import OperationalError

from lti_tool.core.database import db
from lti_tool.jobs.models import Job
from support.live import ROOT

COMPOSE = yaml.safe_load((ROOT / "docker" / "compose.yaml").read_text())
JOB_TIMEOUT = 6


def local(words, port):
    """A container's command on this machine: the same words, on loopback and a free port."""
    programs = {"courselens": [sys.executable, "-m", "lti_tool"], "python": [sys.executable]}
    return programs[words[0]] + [each.replace("0.0.0.0", "127.0.0.1").replace("8000", str(port)) for each in words[1:]]


def until(condition, what, seconds=120):
    deadline = time.monotonic() + seconds
    while True:
        db.remove()
        with suppress(OperationalError):
            if result := condition():
                return result
        assert time.monotonic() < deadline, f"Timed out waiting for {what}"
        time.sleep(0.1)


class University:
    """Two `lms` workers and two `engines` workers, with the web server and the clock."""

    def __init__(self, database_url, broker_url, folder, port):
        self.port, self.url = port, f"http://localhost:{port}"
        self.settings = {
            "COURSELENS_URL": self.url,
            "COURSELENS_DATA_DIR": str(folder),
            "COURSELENS_DATABASE_URL": database_url,
            "COURSELENS_BROKER_URL": broker_url,
            "COURSELENS_SECRET_KEY": secrets.token_hex(32),
            "COURSELENS_JOB_TIMEOUT": str(JOB_TIMEOUT),
            "COURSELENS_LMS_CALLS_PER_SECOND": "1000",
            "COURSELENS_REQUESTS_PER_MINUTE": "100000",
        }
        self.env = {**os.environ, **self.settings, "PYTHONPATH": str(ROOT)}
        self.log = Path(folder, "log")
        self.running = {}

    def start(self, service, copies=1):
        with self.log.open("a") as log:
            command = local(COMPOSE["services"][service]["command"], self.port)
            started = [subprocess.Popen(command, env=self.env, stdout=log, stderr=log) for _ in range(copies)]
        self.running.setdefault(service, []).extend(started)

    def is_healthy(self, service):
        _, *check = COMPOSE["services"][service]["healthcheck"]["test"]
        return subprocess.run(local(check, self.port), env=self.env, capture_output=True).returncode == 0

    def kill(self, service):
        for process in self.running.pop(service):
            process.kill()
            process.wait()

    def stop(self):
        for service in [each for each in self.running if each != "web"]:
            self.kill(service)
        for process in self.running.pop("web", ()):
            process.terminate()
            process.wait()

    def settle(self):
        """Wait until no grades job is left to do."""
        ours = select(Job).where(Job.kind.startswith("grades."), Job.queue != "slow")
        until(lambda: not db.scalar(ours.where(Job.state.in_(("queued", "running"))).limit(1)), "the jobs to end")
        db.remove()
