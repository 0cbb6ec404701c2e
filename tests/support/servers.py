"""Throw-away PostgreSQL and Redis servers on free loopback ports."""

import os
import secrets
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from pathlib import Path

import pytest


def program(name):
    # Debian keeps PostgreSQL's server programs off the path.
    found = shutil.which(name) or max(Path("/usr/lib/postgresql").glob(f"*/bin/{name}"), default=None)
    if found is None:
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(f"{name} is not installed")
    return str(found)


class Server:
    def __init__(self):
        from sample_lms.server import free_port

        self.port = free_port()

    def start(self):
        self.process = subprocess.Popen(
            self.command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, **self.owner
        )
        deadline = time.monotonic() + 60
        while not self.answers():
            assert self.process.poll() is None and time.monotonic() < deadline, f"{self.command[0]} did not start"
            time.sleep(0.05)

    def stop(self):
        self.process.send_signal(signal.SIGINT)
        self.process.wait(60)


class Postgres(Server):
    def __init__(self, folder):
        super().__init__()
        # PostgreSQL refuses to run as root.
        self.owner = {"user": "nobody", "cwd": folder} if os.geteuid() == 0 else {}
        if self.owner:
            shutil.chown(folder, "nobody")
        create = [program("initdb"), "-D", folder, "-U", "courselens", "-A", "trust", "-E", "UTF8", "--no-sync"]
        subprocess.run(create, check=True, capture_output=True, **self.owner)
        self.command = [program("postgres"), "-D", folder, "-p", str(self.port), "-h", "127.0.0.1", "-k", "", "-F"]
        self.url = f"postgresql://courselens@127.0.0.1:{self.port}"

    def answers(self):
        import psycopg

        try:
            psycopg.connect(f"{self.url}/postgres").close()
        except psycopg.OperationalError:
            return False
        return True

    def new_database(self):
        import psycopg

        name = f"test_{secrets.token_hex(4)}"
        with psycopg.connect(f"{self.url}/postgres", autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return f"{self.url}/{name}"


class Redis(Server):
    """It keeps nothing, so a restart loses every message."""

    def __init__(self):
        super().__init__()
        self.owner = {}
        self.command = [program("redis-server"), "--port", str(self.port), "--bind", "127.0.0.1", "--save", ""]
        self.url = f"redis://127.0.0.1:{self.port}/0"

    def answers(self):
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0


@pytest.fixture(scope="session")
def postgres():
    with tempfile.TemporaryDirectory() as folder:
        server = Postgres(folder)
        server.start()
        yield server
        server.stop()


@pytest.fixture
def redis():
    server = Redis()
    server.start()
    yield server
    server.stop()
