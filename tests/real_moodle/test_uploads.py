"""An uploaded peer-assessment sheet, from the form to Moodle's gradebook and back."""

from types import SimpleNamespace

from playwright.sync_api import expect

from support.real_moodle import enter, gradebook, name_of, press, publish, undo
from support.uploads import talks


def test_a_sheets_grades_go_into_a_column(teacher, student, link, course_id, tmp_path):
    name = name_of(student)
    report = teacher.go("/grade/report/grader/index.php", id=course_id, perpage=100)
    listed = report.locator("#user-grades tr.userrow a.username").evaluate_all("all => all.map(a => a.lastChild.data)")
    names = [name, *[each for each in listed if each != name][:4], "Somebody Else"]
    (sheet := tmp_path / "Talks.csv").write_text(talks([SimpleNamespace(name=each) for each in names]))
    tool = teacher.launch(link)
    enter(tool, "Peer grades")
    tool.get_by_text("Upload a peer-assessment sheet").click()
    tool.locator("#file").set_input_files(sheet)
    tool.locator("#points").fill("20")
    press(tool, "Read the sheet")
    expect(tool.locator("main")).to_contain_text("20 reviews of 5 submissions")
    teacher.photograph("sheet-confirm")
    press(tool, "Store the reviews")
    tool.get_by_text("Replace or delete the sheet").click()
    teacher.photograph("sheet-activity")
    press(tool, "Preview and publish")
    press(tool, "Make the column")
    press(tool, "Talks", "link")
    sent = publish(tool, "Into a gradebook column", name)
    assert f"{sent:.2f}" in gradebook(teacher, course_id).values()

    tool = student.launch(link)
    enter(tool, "My grades")
    expect(tool.locator(".mine").filter(has_text="Talks")).to_contain_text(f"{sent:g} out of 20")
    tool = teacher.launch(link)
    enter(tool, "Peer grades")
    teacher.photograph("sheet-index")
    press(tool, "Talks", "link")
    undo(tool, "Talks")
    assert f"{sent:.2f}" not in gradebook(teacher, course_id).values()
