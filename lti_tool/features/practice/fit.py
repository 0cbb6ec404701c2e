"""Running the engine on what is stored. Only workers import this, and only when a job runs."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from datetime import datetime
from itertools import product

import numpy as np
from sqlalchemy import bindparam, delete, insert, select, update

from engines.messages import _
from engines.practice import engine, records
from engines.practice.summary import summarise, weak_topics
from engines.progress import Progress
from lti_tool.core.courses import Course
from lti_tool.core.database import db, insert_missing, now
from lti_tool.features.practice.bank import analyses
from lti_tool.features.practice.course_data import CourseData
from lti_tool.features.practice.models import (
    PracticeCourse,
    ProblemSource,
    QuestionAnalysis,
    Reaction,
    StudentState,
    lock_student_states,
    practice_of,
)
from lti_tool.features.practice.player.fitting import HostedFit
from lti_tool.features.practice.player.pool import make_pool, store_pool
from lti_tool.features.practice.records import AnalysisDetails, ClassMastery, ConceptProblem, ConceptProblems, PageLink
from lti_tool.features.practice.ties import ProblemTies
from lti_tool.features.practice.visible_map import visible_map_of
from lti_tool.features.practice.widget_content import WidgetBuilder, excerpt

KEPT_SUGGESTIONS = 12
"""More than the widget shows, so that one which is dismissed is replaced at once."""
_PROBLEMS_PER_CONCEPT = 3


def fit_course(course: Course, progress: Progress) -> None:
    """Update the students whose results are out of date. Many launches at once share one fit."""
    practice, started = practice_of(course.id), now()
    revision, closed = practice.revision, set(practice.closed_pages)
    outdated = select(StudentState.student_id, StudentState.revision).where(
        StudentState.course_id == course.id, StudentState.revision != StudentState.fitted_revision
    )
    revisions = dict(db.execute(outdated).all())
    if not revisions and revision == practice.fitted_revision:
        return
    latest_answer = analyses.latest_answer(course.id)
    data, concept_map = CourseData(course.id), visible_map_of(course)
    released = data.course(concept_map.concepts)
    answers = len(np.unique(released.tries.student * len(released.problems) + released.tries.problem))
    method = practice.method if answers >= records.ANSWERS_TO_TRAIN else "auto"
    recommender = engine.fit(released, method, practice.comparison, progress)
    builder, hosted = WidgetBuilder(data, concept_map.pages), HostedFit(recommender, released, data.bank.offered)
    states = _student_states(recommender, builder, hosted, list(revisions), practice, started, progress)
    pool = make_pool(course.id, hosted.questions, concept_map)

    class_mastery = _class_mastery(course.id, data.students, states)
    concept_problems = _concept_problems(data, recommender.problem_topics())
    if revision != practice.fitted_revision or latest_answer != practice.analysed_answer:
        # The teacher may see what students may not, and should hear of a faulty exam question before its marks go out.
        everything = data.course(concept_map.concepts, unreleased_too=True)
        whole = recommender if len(data.released) == len(data.attempts) else engine.fit(everything, progress=progress)
        ties = _changed_ties(course, data, released.problems, recommender.problem_ties())
        _store_analyses(course, data, whole.problem_reports())
        if ties is not None:
            db.execute(delete(ProblemTies).filter_by(course_id=course.id))
            insert_missing(ProblemTies, ties)
    if not closed.issuperset(lock_student_states(course.id)):
        # This content may name a page that was closed meanwhile. The job that found that asks for another fit.
        return
    store_pool(course.id, *pool)
    if states:
        # Not through the ORM, which fails if a student was erased meanwhile.
        rows = [
            {**state, "student": student, "fitted_revision": revisions[student]} for student, state in states.items()
        ]
        db.connection().execute(update(StudentState).where(StudentState.student_id == bindparam("student")), rows)
    concepts = {each.name for each in concept_map.concepts}.union(*(each.concepts for each in data.bank.problems))
    practice.answers, practice.concepts, practice.fitted_revision = answers, len(concepts), revision
    practice.analysed_answer, practice.class_mastery = latest_answer, class_mastery
    practice.concept_problems = concept_problems


def compare_methods(course: Course, progress: Progress) -> records.Verdict:
    return engine.compare(CourseData(course.id).course(visible_map_of(course).concepts), progress)


def _student_states(
    recommender: engine.Recommender,
    builder: WidgetBuilder,
    hosted: HostedFit,
    students: list[int],
    practice: PracticeCourse,
    at: datetime,
    progress: Progress,
) -> dict[int, dict[str, object]]:
    reactions = _reactions(practice.course_id, at)
    requests = [
        records.SuggestionRequest(str(each), builder.allowed(each), tuple(reactions[each])) for each in students
    ]
    lists = recommender.suggest(requests, KEPT_SUGGESTIONS, practice.target, at.timestamp(), progress)
    reports = recommender.student_reports([request.student for request in requests])
    states: dict[int, dict[str, object]] = {}
    picks = hosted.picks(requests, practice.target, at.timestamp())
    for student, suggestions, found, own in zip(students, lists, reports, picks, strict=True):
        report = builder.visible_report(student, found)
        put_aside = [each.problem for each in reactions[student] if each.hides_problem]
        content = hosted.added_to(builder.content(student, suggestions, report, put_aside), str(student), own)
        # These keys are names of columns, not of attributes.
        counts = {"offered": len(suggestions) + len(own), "stuck": report.stuck.wrong if report.stuck else 0}
        states[student] = {"advice": content, "standing": report, "fitted_at": at, **counts}
    return states


def _class_mastery(course_id: int, students: Sequence[int], states: Mapping[int, Mapping[str, object]]) -> ClassMastery:
    """From the reports that this fit is about to store, and those that it leaves as they are."""
    unchanged = StudentState.student_id.not_in(states)
    stored = select(StudentState.student_id, StudentState.report).filter_by(course_id=course_id).where(unchanged)
    reports = dict(db.execute(stored).all()) | {student: state["standing"] for student, state in states.items()}
    own = {each: report for each in students if isinstance(report := reports.get(each), records.StudentReport)}
    weak = defaultdict[str, list[int]](list)
    for student, report in own.items():
        for topic in weak_topics(report):
            weak[topic].append(student)
    return ClassMastery(tuple(summarise(own.values())), weak)


def _concept_problems(data: CourseData, topics: Mapping[str, Sequence[records.Topic]]) -> ConceptProblems:
    """The source with most problems on a concept comes first. A judge's problems have addresses of their own."""
    links = defaultdict[tuple[str, int], list[PageLink | None]](list)
    for problem, own in topics.items():
        concepts = [topic.name for topic in own if topic.kind == records.TopicKind.CONCEPT]
        elsewhere = () if problem in data.bank.offered else data.locations.get(problem, ())
        for concept, each in product(concepts, elsewhere):
            if each.current and each.source.practice:
                links[concept, each.source.id].append(PageLink(each.label, each.link) if each.link else None)
    return ConceptProblems(
        tuple(
            ConceptProblem(*key, link)
            for key in sorted(links, key=lambda key: -len(links[key]))
            for link in list(dict.fromkeys(links[key]))[:_PROBLEMS_PER_CONCEPT]
        )
    )


def _reactions(course_id: int, at: datetime) -> Mapping[int, list[records.Reaction]]:
    theirs = Reaction.student_id.in_(select(StudentState.student_id).filter_by(course_id=course_id))
    reactions = defaultdict(list)
    for each in db.scalars(select(Reaction).where(theirs).order_by(Reaction.given_at)):
        days_ago = max(0.0, (at - each.given_at).total_seconds() / 86_400)
        reactions[each.student_id].append(records.Reaction(each.problem, records.Opinion(each.opinion), days_ago))
    return reactions


def _store_analyses(course: Course, data: CourseData, reports: Sequence[records.ProblemReport]) -> None:
    hosted, confirmed = analyses.changed_analyses(course.id, reports), analyses.confirmed_problems(course.id)
    lock_student_states(course.id)
    analyses.store_analyses(course.id, reports, hosted)
    ours = select(ProblemSource.id).filter_by(course_id=course.id)
    db.execute(delete(QuestionAnalysis).where(QuestionAnalysis.source_id.in_(ours)))
    remaining, rows = set(db.scalars(ours)), []
    for position, report in enumerate(each for each in reports if each.problem in data.locations):
        locations = data.locations[report.problem]
        location = next((each for each in locations if each.current), locations[0])
        label = location.label if location.current else _("{label} (an earlier wording)", label=location.label)
        details = AnalysisDetails(
            label, excerpt(location.problem.text), report, tuple(dict.fromkeys(each.source.id for each in locations))
        )
        if location.source.id in remaining:
            odd = location.current and report.oddity is not None and report.problem not in confirmed
            rows.append({"source_id": location.source.id, "position": position, "odd": odd, "details": details})
    if rows:
        db.execute(insert(QuestionAnalysis), rows)


def _changed_ties(
    course: Course, data: CourseData, problems: Sequence[records.Problem], ties: Sequence[Sequence[records.Tie]]
) -> list[dict[str, object]] | None:
    """None if they are as stored, which spares students' answers the wait for thousands of rows."""
    hosted = {each.id for each in data.bank.problems}
    rows: list[dict[str, object]] = [
        {
            "course_id": course.id,
            "problem": problem.id,
            "position": position,
            "excerpt": excerpt(". ".join(filter(None, (problem.title, problem.text)))) or problem.id,
            "activity": problem.activity,
            "source_id": None if problem.id in hosted else data.locations[problem.id][0].source.id,
            "concepts": [each.concept for each in own],
            "is_guess": any(each.chance for each in own),
        }
        for position, (problem, own) in enumerate(zip(problems, ties, strict=True))
    ]
    stored = select(ProblemTies.__table__).filter_by(course_id=course.id).order_by(ProblemTies.position)
    return None if rows == list(map(dict, db.execute(stored).mappings())) else rows
