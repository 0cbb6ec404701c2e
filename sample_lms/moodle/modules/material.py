"""The Page, the Book, the Label, the File and the Folder, and downloads with a token."""

import json
import mimetypes
from collections.abc import Sequence
from html import escape
from io import BytesIO
from urllib.parse import quote

from flask import Blueprint, Response, abort, redirect, render_template, request, send_file, url_for
from flask.typing import ResponseReturnValue

from sample_lms.moodle.api import Caller, Module, MoodleError, Reply, fields, function, module_of
from sample_lms.moodle.pages import requested_activity
from sample_lms.moodle.rest import authenticate
from sample_lms.moodle.site import site
from sample_lms.school.material import ATTACHED, Book, Chapter, File, FileResource, Folder, Label, Page
from sample_lms.school.records import Activity, Course

blueprint = Blueprint("material", __name__)


@function("mod_page_get_pages_by_courses")
def get_pages_by_courses(caller: Caller, /, courseids: Sequence[int] = ()) -> Reply:
    found, warnings = caller.by_courses(Page, courseids)
    pages = [
        {
            "id": page.id,
            "coursemodule": page.module_id,
            "course": course.id,
            "name": page.title,
            "intro": page.description,
            "section": page.section,
            "visible": page.visible,
            "content": page.html.replace(ATTACHED, _address(page, "content/0")),
            "timemodified": page.modified,
            "displayoptions": "",
            **fields([], "introfiles contentfiles"),
            **fields(1, "introformat contentformat"),
            **fields(0, "groupmode groupingid legacyfiles display revision"),
            **fields(None, "lang enableaitools enabledaiactions legacyfileslast"),
        }
        for course, page in found
    ]
    return {"pages": pages, "warnings": warnings}


def _address(activity: Activity, area: str) -> str:
    return f"{site().url}/webservice/pluginfile.php/{activity.module_id}/mod_{module_of(activity).name}/{area}/"


def _entry(activity: Activity, area: str, path: str, modified: int) -> Reply:
    folder, _, name = path.rpartition("/")
    return {
        "type": "file",
        "filename": name,
        "filepath": f"/{folder}/" if folder else "/",
        "fileurl": _address(activity, area) + quote(path),
        **fields(modified, "timecreated timemodified"),
        **fields(0, "filesize sortorder"),
        **fields(None, "userid author license"),
    }


def _page_contents(caller: Caller, course: Course, page: Page) -> Reply:
    return {"contents": [*_files(page, "content/0", page.files), _entry(page, "content", "index.html", page.modified)]}


def _label_text(caller: Caller, course: Course, label: Label) -> Reply:
    """Unlike other texts, it comes with addresses for a browser."""
    address = _address(label, "intro").replace("/webservice/", "/")
    return {"description": label.description.replace(ATTACHED, address), "noviewlink": True}


def _chapters(caller: Caller, course: Course, book: Book) -> list[Chapter]:
    return [each for each in book.chapters if not each.hidden or caller.can("mod/book:viewhiddenchapters", course)]


def _book_contents(caller: Caller, course: Course, book: Book) -> Reply:
    structure: list[Reply] = []
    contents = []
    for chapter in _chapters(caller, course, book):
        path, level = f"{chapter.id}/index.html", int(chapter.is_subchapter)
        line = {"title": escape(chapter.title), "href": path, "level": level, "hidden": str(int(chapter.hidden))}
        if level and not structure:
            structure.append({"subitems": []})
        (structure[-1]["subitems"] if level else structure).append({**line, "subitems": []})
        contents.append({**_entry(book, "chapter", path, chapter.modified), "content": line["title"], "tags": []})
        contents += _files(book, "chapter", chapter.files, f"{chapter.id}/")
    outline = {"type": "content", "fileurl": None, "content": json.dumps(structure)}
    return {"contents": [_entry(book, "chapter", "structure", 1) | outline, *contents]}


def _file_contents(caller: Caller, course: Course, holder: FileResource | Folder) -> Reply:
    return {"contents": _files(holder, "content/0", holder.files)}


def _files(holder: Activity, area: str, files: Sequence[File], folder: str = "") -> list[Reply]:
    return [
        _entry(holder, area, folder + file.path, file.modified)
        | {"filesize": len(file.data), "mimetype": _media_type(file), "isexternalfile": False}
        for file in files
    ]


def _media_type(file: File) -> str:
    return mimetypes.guess_type(file.path)[0] or "document/unknown"


def _sent(file: File) -> Response:
    return send_file(BytesIO(file.data), _media_type(file), True, file.path.rpartition("/")[2])


@blueprint.route("/webservice/pluginfile.php/<int:context>/<component>/<area>/<path:path>", methods=["GET", "POST"])
def download(context: int, component: str, area: str, path: str) -> ResponseReturnValue:
    """An error is JSON with HTTP 200, unless the file is missing."""
    try:
        if "token" not in request.values:
            raise MoodleError("missingparam", "A required parameter (token) was missing")
        caller = authenticate(request.values["token"])
        if not site().downloads_on:
            raise MoodleError("accessexception", "Access control exception")
        for course, activity in site().school.all(Activity):
            if activity.module_id == context:
                caller.enter(course, activity)
                if file := _downloads(caller, course, activity).get(path):
                    return _sent(file)
        raise MoodleError("filenotfound", "Sorry, the requested file could not be found")
    except MoodleError as error:
        reply = {"error": str(error), "errorcode": error.code, **fields(None, "stacktrace debuginfo reproductionlink")}
        return reply, 404 if error.code == "filenotfound" else 200


def _index(html: str) -> File:
    return File("index.html", html.replace(ATTACHED, "").encode())


def _downloads(caller: Caller, course: Course, activity: Activity) -> dict[str, File]:
    if isinstance(activity, Book):
        return {
            f"{each.id}/{file.path}": file
            for each in _chapters(caller, course, activity)
            for file in (*each.files, _index(f"<h3>{escape(each.title)}</h3>{each.html}"))
        }
    if isinstance(activity, Label):
        return {file.path: file for file in activity.files}
    if isinstance(activity, Page):
        return {"index.html": _index(activity.html)} | {f"0/{file.path}": file for file in activity.files}
    return {f"0/{file.path}": file for file in activity.files} if isinstance(activity, FileResource | Folder) else {}


def view(course: Course, activity: Activity) -> str:
    text: Page | Chapter | None = activity if isinstance(activity, Page) else None
    if isinstance(activity, Book):
        wanted = request.args.get("chapterid", type=int)
        text = next((each for each in activity.chapters if wanted in (None, each.id)), None)
    return render_template("material.html", course=course, activity=activity, text=text)


@blueprint.get("/pluginfile.php/<path:path>")
def open_file(path: str) -> Response:
    _, holder = requested_activity(Activity)
    files = holder.files if isinstance(holder, FileResource | Folder | Page | Label) else []
    return _sent(next((file for file in files if file.path == path), None) or abort(404))


@blueprint.post("/course/mod.php")
def show_or_hide() -> ResponseReturnValue:
    _, activity = requested_activity(Activity)
    activity.visible = not activity.visible
    return redirect(url_for("pages.activity", module=module_of(activity).name, id=activity.module_id))


MODULES = (
    Module("page", "Pages", "content", Page, view, _page_contents, blueprint),
    Module("book", "Books", "content", Book, view, _book_contents),
    Module("label", "Text and media areas", "content", Label, view, _label_text),
    Module("resource", "Files", "content", FileResource, view, _file_contents),
    Module("folder", "Folders", "content", Folder, view, _file_contents),
)
