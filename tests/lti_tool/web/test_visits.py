import subprocess
import sys

import pytest
from sqlalchemy import select, update

from lti_tool.core.database import db, now
from lti_tool.web.visits import TAB_HEADER, Visit, start_visit
from sample_lms.synthetic.course import add_course
from support.sample_lms import document


def test_two_courses_in_one_browser_keep_their_own_roles(launch, school, course, moodle):
    other = add_course(school, 12)
    other.enrol(course.teacher, "student")
    browser = launch(course.teacher)
    taught = browser.home
    browser.arrive(f"{moodle.url}/mod/lti/launch.php?id={moodle.link(other).module_id}&user={course.teacher.id}")

    assert browser.home != taught
    assert browser.get("grades/").status_code == 403
    assert browser.client.get(f"{taught}grades/").status_code == 200


def test_a_visit_ends(launch, course):
    teacher = launch(course.teacher)
    db.execute(update(Visit).values(expires_at=now()))
    db.commit()
    assert teacher.get("grades/").status_code == 401


def test_a_form_needs_the_token_of_its_own_visit(launch, course):
    teacher, assistant = launch(course.teacher), launch(course.assistant)
    assert teacher.post("grades/pull", csrf_token=assistant._csrf_token()).status_code == 400
    assert teacher.post("grades/pull", csrf_token="").status_code == 400
    assert teacher.post("grades/pull").status_code == 200


def test_only_the_courses_own_lms_may_frame_a_page(launch, course, moodle):
    policy = launch(course.teacher).get("").headers["Content-Security-Policy"]
    assert policy.endswith(f"frame-ancestors {moodle.url}")
    assert "unsafe" not in policy


def test_the_web_process_loads_neither_torch_nor_the_sample_lms(tmp_path, monkeypatch):
    monkeypatch.setenv("COURSELENS_DATA_DIR", str(tmp_path))
    program = "import sys; from lti_tool.app.web import create_app; create_app(); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True).stdout.split()
    assert "flask" in loaded
    assert not {"torch", "onnxruntime", "scipy", "sample_lms"} & set(loaded)


def test_an_enormous_id_is_not_found(launch, course):
    assert launch(course.teacher).get(f"grades/{10**30}").status_code == 404


def tab_of(browser):
    """Posts as the page that the browser shows now would, whatever is launched later."""
    page = document(browser.get("grades/"))
    (key,), form = page.xpath("//meta[@name='tab-key']/@content"), page.forms[0]

    def post(client=browser.client, key=key, **fields):
        return client.post(form.action, data={**form.fields, **fields}, headers={TAB_HEADER: key}).status_code

    return post


@pytest.mark.parametrize("second", ["teacher", "student"])
def test_a_second_launch_in_the_same_browser_leaves_the_first_tab_working(launch, course, moodle, second):
    browser = launch(course.teacher)
    post = tab_of(browser)
    browser.arrive(moodle.launch_address(course, course.teacher if second == "teacher" else course.students[0], None))
    assert post() == 303
    assert post(csrf_token=browser._csrf_token()) == 400
    assert browser.get("grades/").status_code == (200 if second == "teacher" else 403)


def test_a_tab_key_works_only_whole_and_in_its_own_browser(app, launch, course):
    post = tab_of(launch(course.teacher))
    assert post(client=launch(course.students[0]).client) == 401
    assert post(client=app.test_client()) == 401
    assert post(key=db.scalar(select(Visit.token_hash).filter_by(role="staff"))) == 401
    assert post(key="é") == 401
    db.execute(update(Visit).values(expires_at=now()))
    db.commit()
    assert post() == 401


def test_two_first_pages_that_load_at_once_both_have_forms_that_work(app, launch, course):
    visitor = launch(course.teacher)
    token = start_visit(db.scalars(select(Visit)).one().person, "staff")
    db.commit()
    headers, client = {"Authorization": f"Bearer {token}"}, app.test_client()
    newest = select(Visit).order_by(Visit.expires_at.desc()).limit(1)
    token_hash, at_start = db.scalar(newest).token_hash, db.scalar(newest).session
    forms = []
    for _ in range(2):
        # Each request finds the session as it was before the other.
        db.execute(update(Visit).filter_by(token_hash=token_hash).values(session=at_start))
        db.commit()
        page = document(client.get(f"{visitor.home}grades/", headers=headers))
        forms.append({"csrf_token": page.xpath("//input[@name='csrf_token']/@value")[0]})
    statuses = [client.post(f"{visitor.home}grades/pull", data=form, headers=headers).status_code for form in forms]
    assert statuses == [303, 303]
