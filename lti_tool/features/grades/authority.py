"""Whether whoever asked for a publication may still send it, by the time that its job runs."""

from sqlalchemy import select

from engines.errors import UserError
from engines.messages import _
from lti_tool.core.courses import Course, Person
from lti_tool.core.database import db
from lti_tool.core.rights import Right
from lti_tool.features.grades.models import Delivery, Publication
from lti_tool.features.grades.rows import may_open
from lti_tool.lms.staff import refresh_rights


def confirm_actor(course: Course, publication: Publication) -> None:
    actor, activity = publication.actor, publication.activity
    if actor:
        db.commit()
        refresh_rights(course, actor)
        students = db.scalars(select(Person).join(Delivery.student).where(Delivery.publication_id == publication.id))
        sees_all = all(actor.can_see(student, activity.details.groups) for student in students.all())
        if actor.may(Right.GRADE) and actor.may(Right.PUBLISH) and may_open(actor, activity) and sees_all:
            return
    raise UserError(_("Whoever asked for this may no longer publish these grades. A teacher who may can ask again."))
