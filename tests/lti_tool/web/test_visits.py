import subprocess
import sys

from sqlalchemy import update

from lti_tool.core.database import db, now
from lti_tool.web.visits import Visit
from sample_lms.synthetic.course import add_course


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
