from hashlib import sha256

import pytest
from sqlalchemy import select, update

from lti_tool.core.database import db, now
from lti_tool.core.platforms import Platform
from lti_tool.lms.connect import checks, may_read_surveys
from lti_tool.lti.dynamic_registration import Invitation, registration_link
from sample_lms.moodle.site import SERVICE_USER


@pytest.fixture
def site(app, school, start_moodle):
    moodle = start_moodle(school)
    moodle.install_plugin()
    return moodle


@pytest.fixture
def send(app):
    def send(step, link, moodle, **fields):
        said = {"code": link.rpartition("/")[2], "site": moodle.url, "token": moodle.token}
        said |= {"client_id": "abc", "deployment_id": "4", **fields}
        return app.test_client().post(f"/lti/plugin/{step}", json=said)

    return send


def platforms():
    db.remove()
    return db.scalars(select(Platform)).all()


def test_a_link_connects_once_and_the_checks_pass(site, send, course):
    link = registration_link(site.url)
    assert send("offer", link, site).json["registration"]["client_name"] == "CourseLens"
    assert send("connect", link, site).status_code == 200
    (platform,) = platforms()
    assert (platform.client_id, platform.deployment_ids, platform.api_token) == ("abc", ["4"], site.token)
    assert may_read_surveys(platform)
    found = list(checks(platform, str(course.id)))
    assert [each.subject for each in found if not each.passed] == []
    assert "local/courselens:viewrights" in [each.subject for each in found]
    assert all("used or has expired" in send(step, link, site).json["refusal"] for step in ("offer", "connect"))


def test_a_site_that_was_set_up_by_hand_keeps_its_registration(moodle, send):
    moodle.install_plugin()
    link, (before,) = registration_link(moodle.url), platforms()
    offer = send("offer", link, moodle)
    assert offer.json["clients"] == [before.client_id]
    assert offer.json["tokens"] == [sha256(moodle.token.encode()).hexdigest()]
    assert moodle.token not in offer.text
    token = moodle.token_for(SERVICE_USER)
    send("connect", link, moodle, client_id=before.client_id, token=token)
    assert [(each.id, each.api_token) for each in platforms()] == [(before.id, token)]


def test_a_refusal_stores_nothing_and_leaves_the_link_good(site, send, school, start_moodle):
    other, link = start_moodle(school), registration_link(site.url)
    assert "was made for" in send("connect", link, other).json["refusal"]
    assert other.traffic.calls == []
    assert "does not know this one" in send("connect", link, site, token="0" * 32).json["refusal"]
    assert "did not understand" in send("connect", link, site, token="two words").json["refusal"]
    site.has_plugin = False
    assert "not the CourseLens plugin's" in send("connect", link, site).json["refusal"]
    assert platforms() == []
    site.has_plugin = True
    assert send("connect", link, site).status_code == 200


def test_a_link_is_good_for_its_own_folder_and_for_a_day(site, send):
    link = registration_link(f"{site.url}/law/admin/index.php")
    assert send("offer", link, site, site=f"{site.url}/law").status_code == 200
    assert "was made for" in send("offer", link, site, site=f"{site.url}/lawns").json["refusal"]
    db.execute(update(Invitation).values(expires_at=now()))
    db.commit()
    assert "expired" in send("offer", link, site, site=f"{site.url}/law").json["refusal"]


def test_a_refusal_is_in_the_administrators_language(app):
    said = {"code": registration_link("https://one.example").rpartition("/")[2], "site": "https://two.example"}
    reply = app.test_client().post("/lti/plugin/offer", json=said, headers={"Accept-Language": "zh-cn"})
    assert "此链接" in reply.json["refusal"]
