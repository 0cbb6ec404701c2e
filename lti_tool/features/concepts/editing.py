"""The teacher's edits. They are stored apart from what is found, so that no pull can undo them."""

from collections.abc import Iterable, Mapping
from graphlib import CycleError, TopologicalSorter

from sqlalchemy import update

from engines.concepts.cycles import cycle_closed_by
from engines.concepts.records import MAX_CONCEPTS, Concept
from engines.errors import UserError
from engines.messages import _, sentences
from lti_tool.core.database import db
from lti_tool.core.spelling import folded
from lti_tool.features.concepts import wording
from lti_tool.features.concepts.concept_list import by_spelling, clean_name, concepts_of, spellings
from lti_tool.features.concepts.models import (
    CourseMap,
    EditedConcept,
    StoredAnswer,
    edited_concepts_of,
    map_of,
    stored_answers_of,
)

MAX_ALIASES = 50


def lock(course_id: int) -> None:
    """Locks the map until the next commit, so that two teachers' edits at once cannot form a cycle."""
    map_of(course_id)
    db.execute(update(CourseMap).filter_by(course_id=course_id).values(method=CourseMap.method))


class MapEditor:
    """One change to a map. Nothing is committed here, so a change that raises UserError leaves no trace."""

    def __init__(self, course_id: int, actor_id: int | None) -> None:
        lock(course_id)
        self._course_id, self._actor_id = course_id, actor_id
        self._edited = {edited.name: edited for edited in edited_concepts_of(course_id)}
        self._answers = {each.pair: each for each in stored_answers_of(course_id, include_removed=True)}
        concepts = concepts_of(course_id)
        self._count, self._concepts = len(concepts), by_spelling(concepts)
        self._removed = {
            folded(each): edited for edited in self._edited.values() if edited.removed for each in spellings(edited)
        }

    def add(self, name: str) -> str:
        """A concept that was removed comes back, with its links."""
        if known := self._concepts.get(folded(clean_name(name))):
            raise UserError(_("The map already has “{name}”.", name=known.name))
        edited = self._add_or_restore(name)
        self.refuse_cycle(_("“{name}” cannot be restored.", name=edited.name))
        return edited.name

    def include(self, name: str) -> None:
        """Adds or restores the concept, unless the map has it. The caller checks for cycles."""
        if folded(clean_name(name)) not in self._concepts:
            self._add_or_restore(name)

    def remove(self, name: str) -> None:
        edited = self._existing(name)
        edited.removed, self._count = True, self._count - 1
        self._forget_spellings(edited)
        self._removed |= dict.fromkeys(map(folded, spellings(edited)), edited)

    def set_core(self, name: str, is_core: bool) -> None:
        self._existing(name).core = is_core

    def rename(self, name: str, new_name: str, aliases: Iterable[str] | None = None) -> str:
        """The old name stays as a spelling, since the material still uses it. Without `aliases`, the others do too."""
        edited, new_name = self._existing(name), _required(new_name)
        wanted = _distinct([new_name, *map(clean_name, edited.aliases if aliases is None else aliases), edited.name])
        if len(wanted) > MAX_ALIASES + 1:
            raise UserError(_("A concept can have {limit} other spellings at most.", limit=MAX_ALIASES))
        for spelling in {*map(folded, wanted)} - {*map(folded, spellings(edited))}:
            if other := self._concepts.get(spelling):
                raise UserError(
                    _(
                        "“{spelling}” is a spelling of “{name}”. To make the two one, merge them.",
                        spelling=spelling,
                        name=other.name,
                    )
                )
            if (removed := self._removed.get(spelling)) and removed.name in self._edited:
                self._take_spelling(removed, spelling)
        self._move_answers(edited.name, new_name)
        self._forget_spellings(edited)
        self._edited[new_name] = self._edited.pop(edited.name)
        edited.name, edited.aliases = new_name, wanted[1:]
        self._learn_spellings(edited)
        return new_name

    def merge(self, name: str, into: str) -> str:
        edited, kept = self._existing(name), self._existing(into)
        if edited is kept:
            raise UserError(_("Choose another concept to merge “{name}” into.", name=name))
        kept.aliases = _distinct([*spellings(kept), *spellings(edited)])[1:]
        self._move_answers(edited.name, kept.name)
        kept.core = edited.core or kept.core
        self._delete(edited)
        self._learn_spellings(kept)
        self.refuse_cycle(_("“{name}” cannot be merged into “{other}”.", name=edited.name, other=kept.name))
        return kept.name

    def answer(self, prerequisite: str, concept: str, needed: bool | None) -> None:
        pair = self._existing(prerequisite).name, self._existing(concept).name
        if pair[0] == pair[1]:
            raise UserError(_("“{name}” cannot be its own prerequisite.", name=pair[0]))
        if needed and (cycle := cycle_closed_by(*pair, self._links())):
            raise UserError(sentences(wording.cycle(cycle), _("Remove one of those links first.")))
        # A colleague may have answered the question that is being skipped.
        if needed is not None or pair not in self._answers:
            self._store({pair: needed})

    def withdraw(self, prerequisite: str, concept: str) -> None:
        if answer := self._answers.pop((self._existing(prerequisite).name, self._existing(concept).name), None):
            db.delete(answer)

    def import_answers(self, answers: Mapping[tuple[str, str], bool], replace: bool) -> None:
        """With `replace`, they become the map's only links. The caller checks for cycles."""
        named = {(self._existing(a).name, self._existing(b).name): needed for (a, b), needed in answers.items()}
        if replace:
            for pair in {*self._links()} - named.keys():
                db.delete(self._answers.pop(pair))
            map_of(self._course_id).drafts_links = False
        standing = {pair: answer.needed for pair, answer in self._answers.items()}
        self._store({pair: needed for pair, needed in named.items() if standing.get(pair) != needed})

    def _existing(self, name: str) -> EditedConcept:
        """A found concept becomes an edited one, which stays in the map whatever later pulls find."""
        if (edited := self._edited.get(name)) and not edited.removed:
            return edited
        concept = self._concepts.get(folded(clean_name(name)))
        if concept is None:
            raise UserError(_("The map has no concept “{name}”. Choose one from the list, or add it first.", name=name))
        return self._edited.get(concept.name) or self._create(concept)

    def _add_or_restore(self, name: str) -> EditedConcept:
        name = _required(name)
        self._count += 1
        if self._count > MAX_CONCEPTS:
            raise UserError(_("A map can have {limit} concepts at most. Remove some first.", limit=MAX_CONCEPTS))
        edited = self._removed.get(folded(name)) or self._create(Concept(name), added=True)
        edited.removed = False
        self._learn_spellings(edited)
        return edited

    def _learn_spellings(self, edited: EditedConcept) -> None:
        self._concepts |= by_spelling([Concept(edited.name, tuple(edited.aliases))])

    def _forget_spellings(self, edited: EditedConcept) -> None:
        for spelling in {*map(folded, spellings(edited))} & self._concepts.keys():
            if self._concepts[spelling].name == edited.name:
                del self._concepts[spelling]

    def _create(self, concept: Concept, added: bool = False) -> EditedConcept:
        edited = EditedConcept(
            course_id=self._course_id, name=concept.name, aliases=list(concept.aliases), removed=False, added=added
        )
        db.add(edited)
        self._edited[edited.name] = edited
        return edited

    def _take_spelling(self, removed: EditedConcept, spelling: str) -> None:
        """Frees a spelling of a removed concept. Unless that is its name, the concept can still be restored."""
        if folded(removed.name) == spelling:
            self._delete(removed)
        else:
            removed.aliases = [alias for alias in removed.aliases if folded(alias) != spelling]

    def _delete(self, edited: EditedConcept) -> None:
        db.flush()
        for pair in [pair for pair in self._answers if edited.name in pair]:
            db.delete(self._answers.pop(pair))
        db.delete(self._edited.pop(edited.name))
        db.flush()

    def _store(self, answers: Mapping[tuple[str, str], bool | None]) -> None:
        for pair in answers.keys() & self._answers.keys():
            db.delete(self._answers[pair])
        db.flush()
        ours = {"course_id": self._course_id, "actor_id": self._actor_id}
        for pair, needed in answers.items():
            self._answers[pair] = StoredAnswer(prerequisite=pair[0], concept=pair[1], needed=needed, **ours)
            db.add(self._answers[pair])

    def _move_answers(self, name: str, to: str) -> None:
        """If two answers end up on the same pair, a yes or no beats a skip, and otherwise the later one wins."""
        moved: dict[tuple[str, str], StoredAnswer] = {}
        for answer in sorted(self._answers.values(), key=lambda each: (each.needed is not None, each.id)):
            first, second = (to if each == name else each for each in answer.pair)
            if first != second:
                moved[first, second] = answer
        for answer in {*self._answers.values()} - {*moved.values()}:
            db.delete(answer)
        db.flush()
        for pair, answer in moved.items():
            answer.prerequisite, answer.concept = pair
        self._answers = moved

    def _links(self) -> list[tuple[str, str]]:
        removed = {edited.name for edited in self._edited.values() if edited.removed}
        return [pair for pair, answer in self._answers.items() if answer.needed and removed.isdisjoint(pair)]

    def refuse_cycle(self, refusal: str = "") -> None:
        order = TopologicalSorter[str]()
        for prerequisite, concept in self._links():
            order.add(concept, prerequisite)
        try:
            order.prepare()
        except CycleError as error:
            cause = _("The links would close a cycle: {cycle}.", cycle=" → ".join(error.args[1]))
            raise UserError(sentences(refusal, cause)) from None


def _required(name: str) -> str:
    if not clean_name(name):
        raise UserError(_("A concept needs a name."))
    return clean_name(name)


def _distinct(names: Iterable[str]) -> list[str]:
    first: dict[str, str] = {}
    for name in filter(None, names):
        first.setdefault(folded(name), name)
    return list(first.values())
