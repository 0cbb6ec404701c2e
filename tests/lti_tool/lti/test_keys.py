import time
from datetime import timedelta

import pytest
from sqlalchemy import text

from lti_tool.core.database import db, now
from lti_tool.core.http import LmsSession
from lti_tool.lti import platform_keys, tool_keys
from support.lti_platform import launch


def test_the_platforms_keys_are_fetched_once(client, lms):
    assert [launch(client, lms).status_code for _ in range(3)] == [303] * 3
    assert lms.calls("/keys") == 1


def test_a_new_platform_key_is_fetched_but_not_for_every_unknown_id(client, lms):
    launch(client, lms)
    lms.key_id = "stranger"
    assert launch(client, lms).status_code == 303
    lms.key_id = "first"
    assert "does not publish" in launch(client, lms).text
    assert lms.calls("/keys") == 2


def test_a_withdrawn_platform_key_is_not_kept_for_ever(client, lms, monkeypatch):
    monkeypatch.setattr(platform_keys, "KEEP_SECONDS", -1)
    launch(client, lms)
    launch(client, lms)
    assert lms.calls("/keys") == 2


@pytest.mark.parametrize("reply", [({"error": "down"}, 500), "<html>Maintenance", {"keys": []}])
def test_an_error_in_place_of_keys_is_not_cached(client, lms, reply):
    lms.broken["/keys"] = reply
    assert "gave no public keys" in launch(client, lms).text
    lms.broken.clear()
    assert launch(client, lms).status_code == 303


def test_a_silent_platform_does_not_hang_the_launch(client, lms, monkeypatch):
    monkeypatch.setattr(platform_keys, "LmsSession", lambda url, **_: LmsSession(url, read_seconds=0.05, retries=0))
    lms.broken["/keys"] = lambda: time.sleep(0.5)
    assert "could not be reached" in launch(client, lms).text


def published(client):
    return [key["kid"] for key in client.get("/lti/jwks").json["keys"]]


def test_the_tools_key_is_made_once_and_kept_secret(client):
    (key,) = client.get("/lti/jwks").json["keys"]
    assert set(key) == {"kty", "kid", "n", "e", "alg", "use"}
    assert published(client) == [key["kid"]]
    assert "PRIVATE" not in db.scalar(text("SELECT private_pem FROM tool_keys"))


def test_keys_overlap_on_both_sides_of_a_rotation(client, monkeypatch):
    (old,) = published(client)
    tool_keys.rotate()
    new = published(client)[0]
    states = []
    for hours in (0, 25, 49):
        monkeypatch.setattr(tool_keys, "now", lambda hours=hours: now() + timedelta(hours=hours))
        states.append((tool_keys.signing_key().number, published(client)))
    assert states == [(1, [new, old]), (2, [new, old]), (2, [new])]


def test_a_leaked_key_is_withdrawn_at_once(client):
    (old,) = published(client)
    tool_keys.rotate(at_once=True)
    (new,) = published(client)
    assert new != old
