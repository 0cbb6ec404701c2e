"""AGS and NRPS for `ScriptedPlatform`, with the rules that lose grades in Moodle, and Canvas's paging."""

import time
from dataclasses import dataclass
from datetime import UTC, datetime

from flask import request

from lti_tool.lti.claims import CLAIM
from support.lti_platform import CANVAS_ROSTER

MEDIA = "application/vnd.ims.lis."


@dataclass
class Cell:
    points: float | None = None
    comment: str | None = None
    changed: int = 0
    locked: bool = False


class Services:
    def __init__(self, lms):
        self.lms = lms
        self.items, self.cells, self.scores, self.callers = [], {}, [], []
        self.roster = [{"user_id": str(user), "roles": ["Learner"]} for user in range(1003, 1013)]
        self.page_size = 1000
        self.before_score = lambda score: None
        self.after_score = lambda score: ""
        lms.app.before_request(self._guard)
        for path in ("/members", CANVAS_ROSTER):
            lms.app.add_url_rule(path, view_func=self.members)
        lms.app.add_url_rule("/lineitems", view_func=self.line_items, methods=["GET", "POST"])
        lms.app.add_url_rule("/lineitems/<int:number>", view_func=self.line_item)
        lms.app.add_url_rule("/lineitems/<int:number>/results", view_func=self.results)
        lms.app.add_url_rule("/lineitems/<int:number>/scores", view_func=self.score, methods=["POST"])

    def _guard(self):
        if not request.path.startswith(("/members", CANVAS_ROSTER, "/lineitems")):
            return None
        if request.authorization.token not in self.lms.tokens:
            return [], 401
        self.callers.append(self.lms.tokens[request.authorization.token])
        wanted = {
            ("line_items", "GET"): "v2.lineitemcontainer+json",
            ("line_items", "POST"): "v2.lineitem+json",
            ("line_item", "GET"): "v2.lineitem+json",
            ("results", "GET"): "v2.resultcontainer+json",
            ("score", "POST"): "v1.score+json",
        }.get((request.endpoint, request.method))
        given = request.headers.get("Content-Type" if request.method == "POST" else "Accept")
        if wanted and (given != MEDIA + wanted or request.args.get("type_id") != "3" or "limit" in request.args):
            return [], 400
        return ([], 404) if request.view_args.get("number", -1) >= len(self.items) else None

    def _page(self, rows):
        first = int(request.args.get("cursor", "Row0").removeprefix("Row"))
        last = first + self.page_size
        query = request.query_string.decode().partition("&cursor")[0]
        link = {"Link": f'<{request.base_url}?{query}&cursor=Row{last}>; rel="next"'} if last < len(rows) else {}
        return rows[first:last], link

    def members(self):
        rows, link = self._page(self.roster)
        if "rlid" in request.args:
            rows = [{**row, "message": [{CLAIM + "custom": {"canvas_user_id": row.get("api_id")}}]} for row in rows]
        return {"members": rows}, link

    def line_items(self):
        if request.method == "GET":
            return self._page(self.items)
        self.items.append({**request.json, "id": f"{self.lms.url}/lineitems/{len(self.items)}?type_id=3"})
        return self.items[-1], 201

    def line_item(self, number):
        return self.items[number]

    def results(self, number):
        rows = []
        for user, cell in list(self.cells.items()):
            changed = datetime.fromtimestamp(cell.changed, UTC).isoformat()
            grade = {"resultScore": cell.points, "resultMaximum": 100, "comment": cell.comment, "timestamp": changed}
            if self.lms.kind == "canvas" and cell.points is not None:
                # Canvas answers on the scale that the score was sent on.
                grade["resultScore"] *= 100 / self.items[number]["scoreMaximum"]
            if request.args.get("user_id", user) == user:
                rows.append({"userId": user} | ({} if cell.points is None else grade))
        return self._page(rows)

    def score(self, number):
        score = request.json
        self.scores.append(score)
        self.before_score(score)
        if score["userId"] not in (member["user_id"] for member in self.roster):
            return [], 400
        cell = self.cells.setdefault(score["userId"], Cell())
        moment = int(datetime.fromisoformat(score["timestamp"]).timestamp())
        if moment <= cell.changed:
            return [], 409
        if cell.locked:
            return [], 500
        cell.points, cell.comment, cell.changed = None, score.get("comment"), int(time.time())
        if "scoreGiven" in score and score["gradingProgress"] == "FullyGraded":
            cell.points = round(score["scoreGiven"] / score["scoreMaximum"] * self.items[number]["scoreMaximum"], 5)
            cell.changed = moment
        return self.after_score(score)
