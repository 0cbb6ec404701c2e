"""Files. Their bytes come from a storage host, through a signed address."""

import hashlib
import mimetypes
from pathlib import PurePosixPath

from flask import Blueprint, Response, abort, redirect, render_template, request
from flask.typing import ResponseReturnValue

from sample_lms.canvas.api import COURSE, Caller, authenticate, bearer, endpoint, fail, find, moment, paged
from sample_lms.canvas.records import Attachment, Reply
from sample_lms.canvas.site import site
from sample_lms.school.material import FileResource, Folder, Page
from sample_lms.school.records import Activity, Course

blueprint = Blueprint("files", __name__)


def attachments(course: Course, activity: Activity) -> list[Attachment]:
    return [
        Attachment(
            site().id_of("file", each),
            course.id,
            PurePosixPath(each.path).name,
            each.data,
            each.modified,
            activity.visible or isinstance(activity, Page),
        )
        for each in (activity.files if isinstance(activity, FileResource | Folder | Page) else ())
    ]


def stored(file_id: int) -> Attachment:
    uploaded = [file for course, each in site().school.all(Activity) for file in attachments(course, each)]
    return find([*uploaded, *site().generated_files.values()], file_id)


def _media_type(file: Attachment) -> str:
    return mimetypes.guess_type(file.name)[0] or "application/octet-stream"


def file_json(file: Attachment) -> Reply:
    return {
        "id": file.id,
        "folder_id": site().id_of("folder", file.course_id),
        "display_name": file.name,
        "filename": file.name,
        "content-type": _media_type(file),
        "size": len(file.data),
        "url": f"{site().url}/files/{file.id}/download?download_frd=1",
        "updated_at": moment(file.modified),
        "modified_at": moment(file.modified),
        "locked": not file.published,
        **dict.fromkeys(("unlock_at", "lock_at")),
        **dict.fromkeys(("hidden", "hidden_for_user", "locked_for_user"), False),
        "visibility_level": "inherit",
    } | site().terms(file.id).overrides


def _signature(file_id: int) -> str:
    return hashlib.sha256(f"{site().api_key.secret} {file_id}".encode()).hexdigest()


def _signed_url(caller: Caller, file_id: int) -> str:
    file = stored(file_id)
    for_students = file.published and file.id not in site().generated_files
    Caller(caller.user, [], file.course_id).require("read" if for_students else "read_as_admin")
    return f"{site().storage_url}/storage/{file.id}?signature={_signature(file.id)}"


@endpoint("GET", f"{COURSE}/files")
def list_files(caller: Caller) -> Response:
    files = [file for each in caller.activities(Activity) for file in attachments(caller.course, each)]
    return paged([file_json(file) for file in sorted(files, key=lambda file: file.name)])


@endpoint("GET", f"{COURSE}/folders")
def list_folders(caller: Caller) -> Response:
    folder = {"id": site().id_of("folder", caller.course.id), "name": "course files", "parent_folder_id": None}
    return paged([folder | {"locked": False, "hidden": None, "lock_at": None, "unlock_at": None}])


@endpoint("GET", "/api/v1/files/:id/public_url")
def public_url(caller: Caller, file_id: int) -> Reply:
    return {"public_url": _signed_url(caller, file_id)}


@blueprint.get("/files/<int:file_id>/download")
def download(file_id: int) -> ResponseReturnValue:
    if not bearer():
        return redirect("/login")
    token = authenticate()
    # No scope names this address, and whether a scoped token may use it is not known.
    if site().api_key.scopes is not None and not site().downloads_take_scoped_tokens:
        fail(401, "Insufficient scopes on access token.")
    return redirect(_signed_url(Caller(token.user, [], None), file_id))


@blueprint.get("/login")
def login() -> str:
    return render_template("canvas_item.html", title="Log in")


@blueprint.get("/storage/<int:file_id>")
def storage(file_id: int) -> Response:
    if "Authorization" in request.headers or request.args.get("signature") != _signature(file_id):
        abort(400, "A signed address takes its own signature, and no other credentials.")
    file = stored(file_id)
    return Response(file.data, mimetype=_media_type(file))
