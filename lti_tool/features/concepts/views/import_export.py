"""Export and import."""

from dataclasses import replace

from flask import Response, request
from flask.typing import ResponseReturnValue

from engines.concepts.records import Edge
from engines.errors import UserError
from lti_tool.core.wording import counted
from lti_tool.features.concepts.map_view import MapView
from lti_tool.features.concepts.models import answers_of
from lti_tool.features.concepts.views.common import Edit, blueprint, for_editors, page
from lti_tool.web.access import current_course
from lti_tool.web.forms import table_download

MAX_IMPORT_BYTES = 20 * 2**20
MAX_IMPORT_ROWS = 20_000


@blueprint.get("/map.<any(csv, xlsx):suffix>")
@for_editors
def map_table(suffix: str) -> Response:
    from lti_tool.features.concepts.files import map_columns

    view = MapView(current_course().id)

    def with_titles(edge: Edge) -> Edge:
        passages = [(each, view.documents.get(each.document)) for each in edge.passages]
        return replace(
            edge, passages=tuple(replace(each, document=document.title) for each, document in passages if document)
        )

    edges = [with_titles(edge) for edges in view.needs.values() for edge in edges]
    return table_download("concept-map", dict(map_columns(edges)), suffix)


@blueprint.get("/concepts.<any(csv, xlsx):suffix>")
@for_editors
def concept_table(suffix: str) -> Response:
    from lti_tool.features.concepts.files import concept_columns

    view = MapView(current_course().id)
    return table_download("concepts", dict(concept_columns([view.concepts[name] for name in view.lessons])), suffix)


@blueprint.get("/answers.<any(csv, xlsx):suffix>")
@for_editors
def answer_table(suffix: str) -> Response:
    answers = answers_of(current_course().id)
    columns = {
        "prerequisite": [answer.prerequisite for answer in answers],
        "concept": [answer.concept for answer in answers],
        "label": [int(answer.needed) for answer in answers],
    }
    return table_download("concept-answers", columns, suffix)


@blueprint.get("/map.svg")
@for_editors
def map_picture() -> Response:
    response = Response(page("map", "svg", view=MapView(current_course().id)), mimetype="image/svg+xml")
    response.headers.set("Content-Disposition", "attachment", filename="concept-map.svg")
    return response


@blueprint.post("/import")
@for_editors
def import_answers() -> ResponseReturnValue:
    from lti_tool.core.spreadsheets import Upload
    from lti_tool.features.concepts.files import read_answers

    file = request.files.get("file")
    if file is None or not file.filename:
        raise UserError("Choose a file to import.")
    data = file.read(MAX_IMPORT_BYTES + 1)
    if len(data) > MAX_IMPORT_BYTES:
        raise UserError(f"An import can be {MAX_IMPORT_BYTES // 2**20} MB at most. Split the file.")
    answers = read_answers(Upload(file.filename, data))
    if len(answers) > MAX_IMPORT_ROWS:
        raise UserError(f"An import can have {MAX_IMPORT_ROWS:,} pairs at most. Split the file.")
    edit = Edit()
    added = edit.editor.import_answers(answers)
    return edit.done(f"Imported {counted(len(answers), 'pair')}, with {counted(added, 'new concept')}.")
