"""The sample Moodle's pages, books and downloads, held to replies that were recorded from a real one."""

import json

import pytest

from sample_lms.synthetic.course import sample_school
from sample_lms.synthetic.material import add_material


@pytest.fixture
def school():
    return sample_school(12, parts=[add_material])


@pytest.fixture
def modules(call, course):
    return [module for section in call("core_course_get_contents", courseid=course.id) for module in section["modules"]]


def recorded(shared, name):
    return json.loads((shared / "platforms" / "moodle-replies" / f"{name}.json").read_text())


def test_pages_and_contents_have_the_real_fields(shared, call, course, modules):
    real = recorded(shared, "mod_page_get_pages_by_courses")["body"]["pages"][0]
    assert call("mod_page_get_pages_by_courses", courseids=[course.id])["pages"][0].keys() == real.keys()
    sections = recorded(shared, "core_course_get_contents")["body"]
    real = {module["modname"]: module for section in sections for module in section["modules"]}
    for module in modules:
        if module["modname"] != "folder":
            assert module["contents"][-1].keys() == real[module["modname"]]["contents"][-1].keys()


def test_a_download_fails_as_a_real_one_does(shared, client, site, modules):
    url = next(module for module in modules if module["modname"] == "resource")["contents"][0]["fileurl"]
    real = recorded(shared, "file_download")
    for case, fields in (("no token", {}), ("bad token", {"token": "wrong"})):
        reply = client.post(url, data=fields)
        assert (reply.status_code, reply.json) == (real[case]["http_status"], real[case]["body"])
    missing = client.post(f"{url}x", data={"token": site.token})
    assert (missing.status_code, missing.json) == (404, json.loads(real["missing file"]["body"]))


def test_every_activity_and_file_opens(client, modules):
    for module in modules:
        assert module["name"] in client.get(module["url"]).text
    assert client.get(f"/pluginfile.php/2 Merge sort.md?id={modules[-2]['id']}").text.startswith("# Merge sort")
