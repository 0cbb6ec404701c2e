"""Pages and modules. A section of the course is a module, and each chapter of a book is a page."""

import re
from dataclasses import dataclass
from urllib.parse import quote

from flask import Response, request

from sample_lms.canvas.api import COURSE, Caller, endpoint, is_true, missing, moment, paged
from sample_lms.canvas.files import attachments
from sample_lms.canvas.gradebook import assignment_id, quiz_type
from sample_lms.canvas.records import Reply
from sample_lms.canvas.site import site
from sample_lms.school.forums import Forum
from sample_lms.school.material import ATTACHED, Book, Page
from sample_lms.school.peer_work import PeerAssignment
from sample_lms.school.quizzes import Quiz
from sample_lms.school.records import Activity, Course, ToolLink
from sample_lms.school.surveys import Survey


@dataclass(frozen=True)
class WikiPage:
    id: int
    title: str
    html: str
    modified: int
    published: bool
    restricted: bool

    @property
    def slug(self) -> str:
        return re.sub(r"\W+", "-", self.title.lower()).strip("-")


def _pages_of(course: Course, activity: Activity) -> list[WikiPage]:
    restricted = activity.restriction is not None
    if isinstance(activity, Page):
        html = activity.html
        for file in attachments(course, activity):
            html = html.replace(ATTACHED + quote(file.name), f"{site().url}/courses/{course.id}/files/{file.id}?wrap=1")
        return [WikiPage(activity.id, activity.title, html, activity.modified, activity.visible, restricted)]
    return [
        WikiPage(each.id, each.title, each.html, each.modified, activity.visible and not each.hidden, restricted)
        for each in (activity.chapters if isinstance(activity, Book) else ())
    ]


def _pages(caller: Caller) -> list[WikiPage]:
    pages = [page for each in caller.course.activities for page in _pages_of(caller.course, each)]
    return sorted(
        (page for page in pages if page.published or caller.can("read_as_admin")), key=lambda page: page.title
    )


def find_page(caller: Caller, url_or_id: str) -> WikiPage:
    named = (page for page in _pages(caller) if url_or_id in (page.slug, str(page.id), f"page_id:{page.id}"))
    return next(named, None) or missing()


def _page(course: Course, page: WikiPage, with_body: bool) -> Reply:
    return {
        "page_id": page.id,
        "url": page.slug,
        "title": page.title,
        "html_url": f"{site().url}/courses/{course.id}/pages/{page.slug}",
        "updated_at": moment(page.modified),
        "published": page.published,
        "hide_from_students": not page.published,
        "locked_for_user": False,
        **({"body": page.html} if with_body else {}),
    } | site().terms(page.id).overrides


@endpoint("GET", f"{COURSE}/pages")
def list_pages(caller: Caller) -> Response:
    state = request.args.get("published")
    pages = [page for page in _pages(caller) if state is None or page.published == is_true(state)]
    return paged([_page(caller.course, page, "body" in caller.includes) for page in pages])


@endpoint("GET", f"{COURSE}/pages/:url_or_id")
def show_page(caller: Caller, url_or_id: str) -> Reply:
    return _page(caller.course, find_page(caller, url_or_id), with_body=True)


@endpoint("GET", f"{COURSE}/pages/:url_or_id/date_details", "manage_content")
def page_dates(caller: Caller, url_or_id: str) -> Reply:
    """A restricted page is assigned to one section."""
    page = find_page(caller, url_or_id)
    assigned = [{"course_section_id": each.id} for each in caller.course.groups[:1] if page.restricted]
    reply = {"id": page.id, "unlock_at": None, "lock_at": None, "overrides": assigned}
    return reply | {"only_visible_to_overrides": page.restricted, "visible_to_everyone": not page.restricted}


def _items_of(course: Course, activity: Activity) -> list[Reply]:
    def item(kind: str, path: str, content_id: int | None, title: str = activity.title) -> Reply:
        return {"type": kind, "title": title, "content_id": content_id, "html_url": f"{path}/{content_id}"}

    if isinstance(activity, PeerAssignment):
        return [item("Assignment", "assignments", activity.id)]
    if isinstance(activity, Forum):
        return [item("Discussion", "discussion_topics", activity.id)]
    if isinstance(activity, ToolLink):
        return [item("ExternalTool", "modules/items", activity.id)]
    if isinstance(activity, Quiz | Survey):
        new = quiz_type(activity) == "new"
        return [
            item("Assignment", "assignments", assignment_id(activity)) if new else item("Quiz", "quizzes", activity.id)
        ]
    files = [] if isinstance(activity, Page) else attachments(course, activity)
    # A page's item has no content id.
    return [item("File", "files", file.id, file.name) for file in files] + [
        {
            "type": "Page",
            "title": page.title,
            "page_url": page.slug,
            "html_url": f"pages/{page.slug}",
            "published": page.published,
        }
        for page in _pages_of(course, activity)
    ]


def module_items(caller: Caller, section: int) -> list[Reply]:
    canvas, course = site(), caller.course
    items = [
        {"published": activity.visible} | item
        for activity in caller.activities(Activity)
        if activity.section == section
        for item in _items_of(course, activity)
    ]
    return [
        item
        | {
            "id": canvas.id_of("module item", course.id, item["html_url"]),
            "module_id": canvas.id_of("module", course.id, section),
            "position": position,
            "html_url": f"{canvas.url}/courses/{course.id}/{item['html_url']}",
        }
        for position, item in enumerate(items, 1)
    ]


def _module(caller: Caller, section: int) -> Reply:
    canvas, course, items = site(), caller.course, module_items(caller, section)
    module_id, restricted = canvas.id_of("module", course.id, section), section in course.restricted_sections
    return {
        "id": module_id,
        "name": course.sections[section],
        "position": section + 1,
        "published": True,
        "unlock_at": None,
        "require_sequential_progress": False,
        "prerequisite_module_ids": [canvas.id_of("module", course.id, section - 1)] if restricted else [],
        "items_count": len(items),
        "items_url": f"{canvas.url}/api/v1/courses/{course.id}/modules/{module_id}/items",
        **({"items": items} if "items" in caller.includes and len(items) <= canvas.most_module_items else {}),
    } | canvas.terms(module_id).overrides


@endpoint("GET", f"{COURSE}/modules")
def list_modules(caller: Caller) -> Response:
    return paged([_module(caller, section) for section in range(len(caller.course.sections))])


@endpoint("GET", f"{COURSE}/modules/:context_module_id/assignment_overrides", "manage_content")
def list_module_overrides(caller: Caller, module_id: int) -> Response:
    """No module is assigned to only some students."""
    return paged([])


@endpoint("GET", f"{COURSE}/modules/:module_id/items")
def list_module_items(caller: Caller, module_id: int) -> Response:
    for section in range(len(caller.course.sections)):
        if site().id_of("module", caller.course.id, section) == module_id:
            return paged(module_items(caller, section))
    missing()
