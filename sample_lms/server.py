"""Serves a sample LMS on loopback, from a thread."""

import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from wsgiref.types import WSGIApplication

from werkzeug.serving import WSGIRequestHandler, make_server

HOST = "127.0.0.1"


class _QuietHandler(WSGIRequestHandler):
    disable_nagle_algorithm = True

    def log_request(self, code: int | str = "-", size: int | str = "-") -> None:
        """Addresses can hold tokens, and would bury the tool's own messages."""


@contextmanager
def serving(app: WSGIApplication, listener: socket.socket) -> Iterator[None]:
    server = make_server(HOST, 0, app, threaded=True, request_handler=_QuietHandler, fd=listener.fileno())
    thread = threading.Thread(target=server.serve_forever, kwargs={"poll_interval": 0.02}, daemon=True)
    thread.start()
    try:
        yield
    finally:
        server.shutdown()
        thread.join()


def listen(port: int = 0) -> socket.socket:
    """Take the port first, since an LMS has to know its own address. Port 0 is any free one."""
    return socket.create_server((HOST, port))


def address(listener: socket.socket) -> str:
    return f"http://{HOST}:{listener.getsockname()[1]}"


def free_port() -> int:
    with listen() as listener:
        return int(listener.getsockname()[1])
