"""A teacher at work on the sample course's concept map."""

from io import BytesIO

from lti_tool.core.courses import Course
from lti_tool.core.database import db
from lti_tool.features.concepts.course_map import for_practice
from lti_tool.features.concepts.models import edited_concepts_of, map_of, stored_answers_of
from support.installation import run_jobs
from support.sample_lms import document, text_of


def titled(course, title):
    return next(activity for activity in course.activities if activity.title == title)


def act(teacher, path, **fields):
    """Post, let the workers finish, and return what the page said."""
    page = document(teacher.post(f"concepts/{path}", **fields))
    run_jobs()
    return " ".join(page.xpath("//*[contains(@class, 'toast ')]/text() | //*[contains(@class, 'empty')]/p/text()"))


def answer(teacher, prerequisite, concept, answer="yes"):
    return act(teacher, "answer", prerequisite=prerequisite, concept=concept, answer=answer)


def preview(teacher, text, **choices):
    page = teacher.post("concepts/import", file=(BytesIO(text.encode()), "map.csv"))
    return teacher.get("concepts/import", **choices) if choices else page


def confirm(teacher, page):
    (form,) = document(page).xpath("//form[contains(@action, 'import/apply')]")
    return teacher.post(form.action, **dict(form.fields))


def upload(teacher, text, **choices):
    page = confirm(teacher, preview(teacher, text, **choices))
    run_jobs()
    return text_of(page)


def edits(teacher):
    db.remove()
    concepts = {
        each.name: (each.aliases, each.removed, each.added, each.core) for each in edited_concepts_of(teacher.course_id)
    }
    answers = stored_answers_of(teacher.course_id, include_removed=True)
    return concepts, [(each.pair, each.needed, each.actor_id) for each in answers]


def snapshot(teacher):
    db.remove()
    return map_of(teacher.course_id).snapshot


def names(teacher):
    return {concept.name for concept in snapshot(teacher).concepts}


def links(teacher, own=False):
    return {(edge.prerequisite, edge.concept) for edge in snapshot(teacher).map.edges if edge.by_teacher or not own}


def mapped(teacher):
    db.remove()
    return {concept.name: concept for concept in for_practice(db.get(Course, teacher.course_id))}


def page_text(teacher, path, **query):
    response = teacher.get(f"concepts/{path}", **query)
    assert response.status_code == 200
    return text_of(response)
