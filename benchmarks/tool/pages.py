"""The cost of every page and download that a person's links lead to."""

import html
import re
import tracemalloc
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from statistics import fmean
from typing import NamedTuple
from urllib.parse import parse_qsl, urljoin, urlsplit

from flask import Flask
from sqlalchemy import event
from werkzeug.test import TestResponse

from benchmarks.measure import Cost, measure
from lti_tool.core.database import engine


class Page(NamedTuple):
    route: str
    url: str
    is_download: bool


@dataclass(frozen=True)
class Visitor:
    """Requests go straight to the application, since the test server's buffers would be counted."""

    app: Flask
    cookie: str

    def get(self, url: str) -> TestResponse:
        reply = self.app.test_client(use_cookies=False).get(url, headers={"Cookie": self.cookie}, follow_redirects=True)
        if reply.status_code != 200:
            raise RuntimeError(f"{url} answered {reply.status_code}")
        return reply

    def crawl(self, home: str, others: Iterable[str], apart: Sequence[str] = ()) -> Iterator[Page]:
        """One address for each route. With `apart`, also for each activity, survey and value of those arguments."""
        routes, seen, waiting = self.app.url_map.bind(""), set[object](), deque([home, *others])
        while waiting:
            parts = urlsplit(url := waiting.popleft())
            route, values = routes.match(parts.path)
            given = {**values, **{name: name == "q" or value for name, value in parse_qsl(parts.query)}}
            page = (route, given.get("activity_id"), given.get("survey_id")) if apart else route
            keys = {page, *((page, name, given.get(name)) for name in apart)}
            if keys <= seen:
                continue
            seen |= keys
            reply = self.get(url)
            if reply.mimetype == "text/html":
                links = re.findall(r'<a [^>]*href="([^"#]+)', reply.text)
                waiting += (link for each in links if (link := urljoin(url, html.unescape(each))).startswith(home))
            yield Page(route, url, "Content-Disposition" in reply.headers)

    def cost(self, url: str, repeats: int = 1) -> Cost:
        """The mean, so that a garbage collection in any of the requests counts."""
        costs = [measure(partial(self.get, url)) for _ in range(repeats)]
        return Cost(fmean(each.seconds for each in costs), fmean(each.cpu_seconds for each in costs), 0)

    def memory_and_queries(self, url: str) -> tuple[float, int]:
        statements: list[None] = []

        def count(*details: object) -> None:
            statements.append(None)

        event.listen(engine(), "before_cursor_execute", count)
        tracemalloc.start()
        self.get(url)
        peak_mb = tracemalloc.get_traced_memory()[1] / 2**20
        tracemalloc.stop()
        event.remove(engine(), "before_cursor_execute", count)
        return peak_mb, len(statements)
