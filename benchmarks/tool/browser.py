"""As much of a browser as a launch needs, and light enough to run five hundred of."""

import html
import re
from http.client import HTTPConnection
from urllib.parse import urlencode, urljoin, urlsplit

_FIELD = re.compile(r'<input[^>]* name="([^"]+)" value="([^"]*)"')


def hidden_fields(page: str) -> dict[str, str]:
    return {name: html.unescape(value) for name, value in _FIELD.findall(page)}


class Browser:
    def __init__(self) -> None:
        self.cookies: dict[str, str] = {}
        self.url = ""

    @property
    def cookie_header(self) -> str:
        return "; ".join(f"{name}={value}" for name, value in self.cookies.items())

    def open(self, url: str, fields: dict[str, str] | None = None) -> str:
        """Follow redirects and the forms that send themselves, and return the last page."""
        while True:
            location, page = self._request(url, fields)
            if location:
                url, fields = urljoin(url, location), None
            elif 'id="onward"' in page:
                url = html.unescape(re.findall(r'action="([^"]+)"', page)[0])
                fields = hidden_fields(page)
            else:
                self.url = url
                return page

    def post(self, url: str, page: str, **fields: str) -> str:
        """Send a form that is on `page`, with that page's hidden fields."""
        return self.open(url, hidden_fields(page) | fields)

    def _request(self, url: str, fields: dict[str, str] | None) -> tuple[str | None, str]:
        parts = urlsplit(url)
        connection = HTTPConnection("127.0.0.1", parts.port, timeout=120)
        headers = {
            "Host": parts.netloc,
            "Cookie": self.cookie_header,
            "Content-Type": "application/x-www-form-urlencoded",
        }
        try:
            body = None if fields is None else urlencode(fields)
            connection.request("GET" if body is None else "POST", f"{parts.path}?{parts.query}", body, headers)
            reply = connection.getresponse()
            page = reply.read().decode(errors="replace")
        finally:
            connection.close()
        if reply.status >= 400:
            raise RuntimeError(f"{parts.path} answered {reply.status}")
        for cookie in reply.headers.get_all("Set-Cookie", []):
            name, _, value = cookie.partition(";")[0].partition("=")
            self.cookies[name] = value
        return reply.headers.get("Location"), page
