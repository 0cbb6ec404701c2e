"""Storing a matched sheet, going back to an earlier one, and erasing."""

import secrets
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, partial

from sqlalchemy import ColumnElement, delete, insert, select, update

from engines.errors import UserError
from engines.grades.records import Review
from engines.messages import _
from lti_tool.core.courses import GUEST, IS_GUEST, Course, Person
from lti_tool.core.database import db, insert_missing, now
from lti_tool.core.rights import Role
from lti_tool.core.roster import Member
from lti_tool.features.grades.enums import Sheet
from lti_tool.features.grades.feedback.models import Author, Feedback, PeerReview, text_of
from lti_tool.features.grades.models import Activity, Entry, HeldQueue, Publication, StoredReview
from lti_tool.features.grades.uploads.matching import REVIEWER, WORK, Matches, Roster, name_digest
from lti_tool.features.grades.uploads.models import SheetUpload, UploadedAuthor, UploadedReview, uploads_of
from lti_tool.features.grades.uploads.source import details_of, groups_of
from lti_tool.privacy.vectors import erase_comment_vectors

Authors = frozenset[Member]
_TITLE_LENGTH = 200


@dataclass(frozen=True)
class MatchedSheet:
    works: Mapping[Authors, Sequence[str]]
    """The sheet's names for each."""
    reviews: Mapping[tuple[Authors, Member], Review]
    comments: Mapping[tuple[Authors, Member], str]
    """Of peer reviews only, as the pages on written feedback show no other."""

    @property
    def guests(self) -> set[Member]:
        return {reviewer for _authors, reviewer in self.reviews if reviewer.id.startswith(GUEST)}

    @property
    def students(self) -> set[Member]:
        return {member for authors in self.works for member in authors}

    def outcome(self) -> list[tuple[list[str], str, float]]:
        return sorted(
            (sorted(each.id for each in by), who.id, given.score) for (by, who), given in self.reviews.items()
        )


def matched_sheet(
    reviews: Sequence[Review], comments: Mapping[tuple[str, str], str], matches: Matches, counts_guests: bool
) -> MatchedSheet:
    """Names for the same people are one work or reviewer, and the later of two reviews counts."""
    works: dict[Authors, list[str]] = defaultdict(list)
    work_of: dict[Member, tuple[Authors, str]] = {}
    for name, members in ((name, members) for (role, name), members in matches.members.items() if role == WORK):
        works[authors := frozenset(members)].append(name)
        for member in members:
            other, other_name = work_of.setdefault(member, (authors, name))
            if other != authors:
                raise UserError(
                    _(
                        "{student} is in both “{other_name}” and “{name}”, and can get only one grade.",
                        student=member.name,
                        other_name=other_name,
                        name=name,
                    )
                )
    kept = {}
    for review in reviews:
        authors = frozenset(matches.members.get((WORK, review.submission), ()))
        guest = [_guest(review.grader)] if counts_guests else []
        for reviewer in matches.members.get((REVIEWER, review.grader), guest) if authors else ():
            if reviewer in authors or not review.is_self:
                kept[authors, reviewer] = review
    if not kept:
        raise UserError(_("No review has both its work and its reviewer matched to people in the course."))
    written = {
        (authors, reviewer): text.replace("\0", "")
        for (authors, reviewer), each in kept.items()
        if reviewer not in authors and reviewer.role != Role.STAFF
        if (text := comments.get((each.submission, each.grader)))
    }
    return MatchedSheet(works, kept, written)


def _guest(name: str) -> Member:
    return Member(GUEST + name_digest(REVIEWER, name), "", Role.OTHER, False, frozenset())


def _stored_guests(activity: Activity, guests: Collection[Member]) -> dict[str, Person]:
    """Each activity has its own, since "Visitor" or an unnamed row 5 is somebody else in the next sheet."""
    ids = {f"{each.id}:{activity.id}": each.id for each in guests}
    insert_missing(Person, [{"course_id": activity.course_id, "lms_id": each, "active": False} for each in ids])
    stored = db.scalars(select(Person).where(_guests_of(activity)))
    return {ids[each.lms_id]: each for each in stored if each.lms_id in ids}


def _guests_of(activity: Activity) -> ColumnElement[bool]:
    return (Person.course_id == activity.course_id) & IS_GUEST & Person.lms_id.endswith(f":{activity.id}")


def earlier_matches(activity: Activity | None) -> dict[str, list[str]]:
    """LMS ids by `name_digest`, as the newest file that had each name was matched."""
    found: dict[str, list[str]] = {}
    for upload in uploads_of(activity) if activity else ():
        own: dict[str, list[str]] = defaultdict(list)
        authors = select(UploadedAuthor.name_digests, Person.lms_id).filter_by(upload_id=upload.id).join(Person)
        for digests, lms_id in db.execute(authors.order_by(Person.name)):
            for digest in digests:
                own[digest].append(lms_id)
        reviewers = select(UploadedReview.name_digest, Person.lms_id).filter_by(upload_id=upload.id).join(Person)
        own |= {digest: [lms_id] for digest, lms_id in db.execute(reviewers.distinct())}
        found = own | found
    return found


def new_activity(course: Course, title: str, max_points: float) -> Activity:
    """Automatic passback stays off until it is asked for here: the teacher may only want to look."""
    details = details_of(f"upload-{secrets.token_hex(6)}", title, max_points, groups_of(course.id))
    activity = Activity(course_id=course.id, lms_id=details.id, details=details, route=Sheet.COLUMN, automatic=False)
    db.add(activity)
    db.flush()
    return activity


def store(activity: Activity, file_name: str, sheet: MatchedSheet, roster: Roster, people: Mapping[str, Person]) -> int:
    """Someone who is missing from `people` has been erased, and stays out. Returns the upload's id."""
    upload = SheetUpload(
        activity_id=activity.id, file_name=file_name, works=len(sheet.works), reviews=len(sheet.reviews)
    )
    db.add(upload)
    db.flush()
    people = {**people, **_stored_guests(activity, sheet.guests)}
    students = {authors: [people[each.id].id for each in authors if each.id in people] for authors in sheet.works}
    keys, digest_of = _submission_ids(activity, students), cache(partial(name_digest, REVIEWER))
    authors = [
        {"student_id": student, "submission": keys[members], "title": _title(names, roster)}
        | {"name_digests": [name_digest(WORK, name) for name in names]}
        for members, names in sheet.works.items()
        for student in students[members]
    ]
    reviews = [
        {"submission": keys[members], "reviewer_id": people[reviewer.id].id, "criteria": list(map(list, each.criteria))}
        | {"name_digest": digest_of(each.grader), "percent": each.score, "weight": each.weight}
        | {"comment": sheet.comments.get((members, reviewer), "")}
        for (members, reviewer), each in sheet.reviews.items()
        if reviewer.id in people and students[members]
    ]
    for table, rows in ((UploadedAuthor, authors), (UploadedReview, reviews)):
        if rows:
            db.connection().execute(insert(table), [row | {"upload_id": upload.id} for row in rows])
    use(activity, upload.id)
    return upload.id


def _title(names: Sequence[str], roster: Roster) -> str:
    """A team's name. People's names would outlast their erasure in their teammates' rows."""
    return "" if roster.find(names[0], loosely=True) else names[0][:_TITLE_LENGTH]


def _submission_ids(activity: Activity, students: Mapping[Authors, Sequence[int]]) -> dict[Authors, str]:
    """A work keeps the id that most of its authors' work had, and with it the teacher's marks."""
    had = select(UploadedAuthor.student_id, UploadedAuthor.submission).join(SheetUpload)
    marked = select(Entry.student_id, Entry.marked_submission).where(Entry.mark.is_not(None))
    before = {
        student: key
        for query in (
            had.filter_by(activity_id=activity.id).order_by(SheetUpload.id),
            marked.filter_by(activity_id=activity.id),
        )
        for student, key in db.execute(query)
    }
    shares = Counter((authors, before[each]) for authors, own in students.items() for each in own if each in before)
    keys: dict[Authors, str] = {}
    taken = set()
    for (authors, key), count in shares.most_common():
        if key and authors not in keys and key not in taken and 2 * count >= len(students[authors]):
            keys[authors] = key
            taken.add(key)
    return {authors: keys.get(authors) or secrets.token_hex(8) for authors in students}


def use(activity: Activity, upload_id: int | None) -> None:
    """With no file in use the activity is deleted, and keeps all that a teacher did in it."""
    own = update(SheetUpload).filter_by(activity_id=activity.id)
    db.execute(own.values(in_use=SheetUpload.id == (upload_id or 0)))
    activity.deleted, activity.changed_at = upload_id is None, now()


def erase(activity: Activity) -> None:
    """All but the history of what was sent."""
    erase_comment_vectors(map(text_of, db.scalars(select(PeerReview.comments).filter_by(activity_id=activity.id))))
    db.execute(delete(Person).where(_guests_of(activity)), execution_options={"synchronize_session": False})
    if db.scalar(select(Publication.id).filter_by(activity_id=activity.id).limit(1)) is None:
        db.execute(delete(Activity).filter_by(id=activity.id))
        return
    for table in (SheetUpload, Entry, StoredReview, HeldQueue, PeerReview, Author, Feedback):
        db.execute(delete(table).filter_by(activity_id=activity.id))


def forget(person: Person | None) -> None:
    """The scores for work that was theirs alone. Their own rows go with them."""
    for author in db.scalars(select(UploadedAuthor).filter_by(student_id=person.id)).all() if person else ():
        work = {"upload_id": author.upload_id, "submission": author.submission}
        if len(db.scalars(select(UploadedAuthor.student_id).filter_by(**work)).all()) == 1:
            db.execute(delete(UploadedReview).filter_by(**work))
