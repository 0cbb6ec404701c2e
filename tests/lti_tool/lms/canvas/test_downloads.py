from types import SimpleNamespace

import pytest
from flask import Flask, redirect, request

from lti_tool.core.lms_errors import LmsError
from lti_tool.core.platforms import Platform
from lti_tool.lms.canvas.downloads import download
from support.browser import serving


def test_a_refused_token_is_dropped_once_and_never_follows_a_redirect_elsewhere():
    app, tokens = Flask(__name__), []

    @app.get("/<name>")
    def serve(name):
        tokens.append((name, request.headers.get("Authorization")))
        if name in ("verified", "bare") and request.authorization:
            return "", 401
        return (
            redirect(f"http://127.0.0.1:{store}/stored") if name == "moved" else (b"rows", {"Content-Type": "text/csv"})
        )

    with serving(app) as site, serving(app) as store:
        platform = Platform(site_url=f"http://127.0.0.1:{site}", aliases=[])
        client = SimpleNamespace(course=SimpleNamespace(platform=platform), authorization={"Authorization": "Bearer t"})
        assert [download(client, f"{platform.site_url}/{name}?verifier=v", 100) for name in ("verified", "moved")] == [
            b"rows"
        ] * 2
        with pytest.raises(LmsError, match="401"):
            download(client, f"{platform.site_url}/bare", 100)
    assert tokens.pop() == ("bare", "Bearer t")
    assert tokens == [("verified", "Bearer t"), ("verified", None), ("moved", "Bearer t"), ("stored", None)]
