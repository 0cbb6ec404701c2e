"""What the class is criticised for, and who still owes reviews."""

from sqlalchemy import select

from lti_tool.core.courses import Person
from lti_tool.core.database import db
from lti_tool.features.grades.feedback.reviewing import progress_of
from lti_tool.features.grades.feedback.views.common import feedback_page
from lti_tool.features.grades.rows import sees_everyone
from lti_tool.features.grades.views.common import blueprint, for_graders, open_activity
from lti_tool.lms.connect import connect
from lti_tool.web.access import current_course, current_person
from lti_tool.web.names import searched
from lti_tool.web.paging import page_of
from lti_tool.web.sorting import by_name


@blueprint.get("/<int:activity_id>/feedback/criticisms")
@for_graders
def criticisms(activity_id: int) -> str:
    activity = open_activity(activity_id)
    return feedback_page("criticisms", activity, whole_class=sees_everyone(current_person(), [activity]))


@blueprint.get("/<int:activity_id>/feedback/owed")
@for_graders
def owed_reviews(activity_id: int) -> str:
    activity = open_activity(activity_id)
    records = {key: each for key, each in progress_of(activity).items() if each.finished < each.assigned}
    enrolled = select(Person.id, Person.lms_id, Person.name, Person.groups).filter_by(
        course_id=activity.course_id, active=True
    )
    owing = [
        (each, records[each.id])
        for each in searched(db.execute(enrolled), lambda each: each.name)
        if each.id in records and current_person().can_see_member_of(each.groups, activity.details.groups)
    ]
    owing.sort(key=lambda pair: (pair[1].finished - pair[1].assigned, by_name(pair[0].name)))
    return feedback_page("owed", activity, table=page_of(owing), message_url=connect(current_course()).message_url)
