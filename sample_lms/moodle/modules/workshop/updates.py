"""Which of a Workshop's assessments have changed since a time."""

from typing import Literal

from pydantic import BaseModel

from sample_lms.moodle.api import Caller, MoodleError, Reply, function
from sample_lms.school.peer_work import PeerAssignment
from sample_lms.school.records import GroupMode


class _Check(BaseModel, extra="forbid"):
    contextlevel: Literal["module"]
    id: int
    since: int


@function("core_course_check_updates")
def check_updates(caller: Caller, /, courseid: int, tocheck: list[_Check]) -> Reply:
    workshops = {each.module_id: each for each in caller.course(courseid).all(PeerAssignment)}
    instances, warnings = [], []
    for asked in tocheck:
        if (workshop := workshops.get(asked.id)) is None:
            warnings.append({"item": "module", "itemid": asked.id, "warningcode": "cmidnotincourse", "message": ""})
        elif workshop.group_mode == GroupMode.SEPARATE:
            raise MoodleError("dmlreadexception", "Error reading from database", "dml_read_exception")
        elif ids := [each.id for work in workshop.submissions for each in work.reviews if each.edited_at > asked.since]:
            updates = [{"name": "userassessments", "itemids": ids}]
            instances.append({"contextlevel": "module", "id": asked.id, "updates": updates})
    return {"instances": instances, "warnings": warnings}
