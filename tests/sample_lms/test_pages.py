import pytest

from sample_lms.school.peer_work import Phase
from support.sample_lms import document


@pytest.fixture
def work(essay):
    return essay.submissions[0]


def total_of(client, course, user_id):
    page = document(client.get(f"/grade/report/grader/index.php?id={course.id}"))
    return page.xpath(f"string(//tr[@id='user-{user_id}']/td[1])")


def test_every_link_of_the_course_page_opens(client, tool):
    page = document(client.get("/"))
    assert "invented" in page.text_content()
    links = page.xpath("//a/@href")
    assert len(links) > 8
    assert {client.get(link).status_code for link in links} == {200}


def test_a_teachers_override_reaches_the_total_on_closing(client, course, essay, work):
    page = f"/mod/workshop/submission.php?cmid={essay.module_id}&id={work.id}"
    client.post(page, data={"points": "61.5", "feedback": "Good"})
    assert document(client.get(page)).forms[0].fields["points"] == "61.5"
    assert total_of(client, course, work.author_id) == "–"

    client.post(f"/mod/workshop/switchphase.php?id={essay.module_id}", data={"phase": Phase.CLOSED.value})
    graded, reviewing = course.columns_of(essay)
    client.post(f"/grade/edit/tree/index.php?id={course.id}&column={reviewing.id}", data={"weight": 0})
    assert total_of(client, course, work.author_id) == "61.50 / 80"
    assert client.post(page, data={"points": "1", "feedback": ""}).status_code == 409

    cell = f"/grade/edit/tree/grade.php?id={course.id}&column={graded.id}&user={work.author_id}"
    client.post(cell, data={"points": "70"})
    assert document(client.get(cell)).forms[0].fields["points"] == "70"
    assert total_of(client, course, work.author_id) == "70.00 / 80"
    client.post(cell, data={"points": ""})
    assert total_of(client, course, work.author_id) == "61.50 / 80"


@pytest.mark.parametrize("typed", ["81", "-1", "nan", "many"])
def test_an_impossible_grade_is_refused(client, work, typed):
    reply = client.post(f"/mod/workshop/submission.php?id={work.id}", data={"points": typed, "feedback": ""})
    assert (reply.status_code, "from 0 to 80" in reply.text, work.override) == (400, True, None)
