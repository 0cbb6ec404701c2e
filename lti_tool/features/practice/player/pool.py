"""What a fit leaves for the player: each question's easiness and topics, and each topic's page."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence

from sqlalchemy import select

from engines.practice.records import Topic, TopicKind
from lti_tool.core.database import db, upsert
from lti_tool.features.practice.bank.models import Category, Membership
from lti_tool.features.practice.player.models import Pool
from lti_tool.features.practice.player.records import PoolQuestions, PoolTopic, PoolTopics
from lti_tool.features.practice.visible_map import VisibleMap


def make_pool(
    course_id: int, questions: Mapping[int, tuple[float, Sequence[Topic]]], concept_map: VisibleMap
) -> tuple[PoolTopics, PoolQuestions]:
    members = select(Membership.question_id, Membership.category_id).join(Category).filter_by(course_id=course_id)
    categories, concepts = defaultdict[str, set[int]](set), set()
    for question, category in db.execute(members.order_by(Membership.category_id, Membership.question_id)):
        for topic in questions[question][1] if question in questions else ():
            categories[topic.name].add(category)
            if topic.kind != TopicKind.ACTIVITY:
                concepts.add(topic.name)
    needs = {each.name: each.prerequisites for each in concept_map.concepts}
    # A category that is no concept of the map may still be named after the page that teaches it.
    titled = {page.title.rpartition(": ")[2].casefold(): page for page in concept_map.pages.values()}
    pages = {name: concept_map.pages.get(name) or titled.get(name.casefold()) for name in categories}
    topics = tuple(
        PoolTopic(name, name in concepts, tuple(sorted(own)), pages[name], needs.get(name, ()))
        for name, own in categories.items()
    )
    by_id = {key: (easiness, tuple(each.name for each in own)) for key, (easiness, own) in questions.items()}
    return PoolTopics(topics), PoolQuestions(by_id)


def store_pool(course_id: int, topics: PoolTopics, questions: PoolQuestions) -> None:
    content = {"topics": topics, "questions": questions}
    insert = upsert(Pool).values(course_id=course_id, **content)
    db.execute(insert.on_conflict_do_update(index_elements=["course_id"], set_=content))


def visible_topics(topics: PoolTopics | None, closed_pages: Collection[str] | None) -> dict[str, PoolTopic]:
    """A concept's very name comes from its page, which may have closed since the fit."""
    listed, closed = topics.listed if topics else (), closed_pages or ()
    return {each.name: each for each in listed if not (each.page and each.page.url in closed)}
