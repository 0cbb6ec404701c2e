"""Links to a student's files open with the teacher's own session, and carry nothing that would open them for others."""

from types import SimpleNamespace

from lti_tool.lms.canvas import work as canvas
from lti_tool.lms.marking import WorkFile
from lti_tool.lms.moodle import work as moodle

ACTIVITY = SimpleNamespace(id="3")


def test_a_moodle_file_is_not_linked_through_the_web_service():
    path = "/pluginfile.php/9/mod_workshop/submission_attachment/4/a%20b.pdf"
    file = {"filename": "a b.pdf", "fileurl": f"https://lms.example/webservice{path}"}
    reply = {"submissions": [{"authorid": 7, "content": "1 < 2", "contentformat": 2, "attachmentfiles": [file]}]}
    course = SimpleNamespace(fetch=lambda calls: [reply], client=SimpleNamespace(site_url="https://lms.example"))
    work = moodle.read_work(course, ACTIVITY, "7")
    assert (work.text, work.files) == ("1 < 2", (WorkFile("a b.pdf", f"https://lms.example{path}"),))


def test_a_canvas_file_is_linked_without_its_verifier():
    file = {"id": "5", "display_name": "a.pdf", "url": "https://lms.example/files/5/download?verifier=secret"}
    pages = [[{"user_id": "6", "body": "Another's"}], [{"user_id": "7", "body": None, "attachments": [file]}]]
    client = SimpleNamespace(pages=lambda *_: pages, address=lambda path: f"/courses/1/{path}")
    work = canvas.read_work(client, ACTIVITY, "7")
    assert (work.text, work.files) == ("", (WorkFile("a.pdf", "/courses/1/assignments/3/submissions/7?download=5"),))
