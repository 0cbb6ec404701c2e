"""The teacher's edits. They are stored apart from what is found, so that no pull can undo them."""

from collections.abc import Iterable, Sequence
from graphlib import CycleError, TopologicalSorter

from sqlalchemy import update

from engines.concepts.cycles import cycle_closed_by
from engines.concepts.records import MAX_CONCEPTS, Answer, Concept
from engines.errors import UserError
from lti_tool.core.database import db
from lti_tool.features.concepts import wording
from lti_tool.features.concepts.glossary import by_spelling, concepts_of, folded, spellings, tidy
from lti_tool.features.concepts.models import CourseMap, Ruling, Term, map_of, rulings_of, terms_of

MAX_ALIASES = 50


def lock(course_id: int) -> None:
    """Until the next commit, so that two teachers cannot close a cycle between them."""
    map_of(course_id)
    db.execute(update(CourseMap).filter_by(course_id=course_id).values(method=CourseMap.method))


class Editor:
    """One change to a map. Nothing is committed here, so a change that raises UserError leaves no trace."""

    def __init__(self, course_id: int, actor_id: int | None) -> None:
        lock(course_id)
        self._course_id, self._actor_id = course_id, actor_id
        self._terms = {term.name: term for term in terms_of(course_id)}
        self._rulings = {each.pair: each for each in rulings_of(course_id, of_removed_too=True)}
        concepts = concepts_of(course_id)
        self._count, self._concepts = len(concepts), by_spelling(concepts)
        self._removed = {
            folded(each): term for term in self._terms.values() if term.removed for each in spellings(term)
        }

    def add(self, name: str) -> str:
        """A concept that was removed comes back, with its links."""
        if known := self._concepts.get(folded(tidy(name))):
            raise UserError(f"The map already has “{known.name}”.")
        term = self._new(name)
        self._refuse_cycle(f"“{term.name}” cannot be restored, because its links")
        return term.name

    def remove(self, name: str) -> None:
        self._term(name).removed = True

    def respell(self, name: str, new_name: str, aliases: Iterable[str]) -> str:
        """The old name stays as a spelling, since the material still uses it."""
        term, new_name = self._term(name), _required(new_name)
        wanted = _distinct([new_name, *map(tidy, aliases), term.name])
        if len(wanted) > MAX_ALIASES + 1:
            raise UserError(f"A concept can have {MAX_ALIASES} other spellings at most.")
        for spelling in {*map(folded, wanted)} - {*map(folded, spellings(term))}:
            if other := self._concepts.get(spelling):
                raise UserError(f"“{spelling}” is a spelling of “{other.name}”. To make the two one, merge them.")
            if (removed := self._removed.get(spelling)) and removed.name in self._terms:
                self._take_spelling(removed, spelling)
        self._move_rulings(term.name, new_name)
        term.name, term.aliases = new_name, wanted[1:]
        return new_name

    def merge(self, name: str, into: str) -> str:
        term, kept = self._term(name), self._term(into)
        if term is kept:
            raise UserError("Choose another concept to merge it into.")
        kept.aliases = _distinct([*spellings(kept), *spellings(term)])[1:]
        self._move_rulings(term.name, kept.name)
        self._forget(term)
        self._refuse_cycle(f"“{term.name}” cannot be merged into “{kept.name}”, because your links")
        return kept.name

    def rule(self, prerequisite: str, concept: str, needed: bool | None) -> None:
        pair = self._term(prerequisite).name, self._term(concept).name
        if pair[0] == pair[1]:
            raise UserError(f"“{pair[0]}” cannot be its own prerequisite.")
        if needed and (cycle := cycle_closed_by(*pair, self._links())):
            raise UserError(f"{wording.cycle(cycle)} Remove one of those links first.")
        # A colleague may have answered the question that is being skipped.
        if needed is not None or pair not in self._rulings:
            self._store({pair: needed})

    def withdraw(self, prerequisite: str, concept: str) -> None:
        if ruling := self._rulings.pop((self._term(prerequisite).name, self._term(concept).name), None):
            db.delete(ruling)

    def take(self, answers: Sequence[Answer]) -> int:
        """All or nothing. Returns how many concepts the answers brought with them."""
        before, rulings = self._count, dict[tuple[str, str], bool | None]()
        for answer in answers:
            first, second = (self._term_or_new(name).name for name in (answer.prerequisite, answer.concept))
            if first == second:
                raise UserError(f"Nothing was imported: the file has “{first}” as its own prerequisite.")
            if rulings.setdefault((first, second), answer.needed) != answer.needed:
                raise UserError(f"Nothing was imported: the file says both yes and no to “{first}” before “{second}”.")
        self._store(rulings)
        self._refuse_cycle("Nothing was imported, because the file's links, with your own,")
        return self._count - before

    def _term(self, name: str) -> Term:
        """A found concept becomes a term, which keeps it in the map whatever later pulls find."""
        if (term := self._terms.get(name)) and not term.removed:
            return term
        concept = self._concepts.get(folded(tidy(name)))
        if concept is None:
            raise UserError(f"The map has no concept “{name}”. Choose one from the list, or add it first.")
        return self._terms.get(concept.name) or self._keep(concept)

    def _term_or_new(self, name: str) -> Term:
        return self._term(name) if folded(tidy(name)) in self._concepts else self._new(name)

    def _new(self, name: str) -> Term:
        name = _required(name)
        self._count += 1
        if self._count > MAX_CONCEPTS:
            raise UserError(f"A map can have {MAX_CONCEPTS:,} concepts at most. Remove some first.")
        term = self._removed.get(folded(name)) or self._keep(Concept(name), added=True)
        term.removed = False
        self._concepts |= by_spelling([Concept(term.name, tuple(term.aliases))])
        return term

    def _keep(self, concept: Concept, added: bool = False) -> Term:
        term = Term(course_id=self._course_id, name=concept.name, aliases=list(concept.aliases), removed=False)
        term.added = added
        db.add(term)
        self._terms[term.name] = term
        return term

    def _take_spelling(self, removed: Term, spelling: str) -> None:
        """Unless its very name is taken, it stays removed, with its links."""
        if folded(removed.name) == spelling:
            self._forget(removed)
        else:
            removed.aliases = [alias for alias in removed.aliases if folded(alias) != spelling]

    def _forget(self, term: Term) -> None:
        db.flush()
        for pair in [pair for pair in self._rulings if term.name in pair]:
            db.delete(self._rulings.pop(pair))
        db.delete(self._terms.pop(term.name))
        db.flush()

    def _store(self, rulings: dict[tuple[str, str], bool | None]) -> None:
        for pair in rulings.keys() & self._rulings.keys():
            db.delete(self._rulings[pair])
        db.flush()
        ours = {"course_id": self._course_id, "actor_id": self._actor_id}
        for pair, needed in rulings.items():
            self._rulings[pair] = Ruling(prerequisite=pair[0], concept=pair[1], needed=needed, **ours)
            db.add(self._rulings[pair])

    def _move_rulings(self, name: str, to: str) -> None:
        """Where two then fall on the same pair, an answer outranks a skip, and the later one the earlier."""
        moved: dict[tuple[str, str], Ruling] = {}
        for ruling in sorted(self._rulings.values(), key=lambda each: (each.needed is not None, each.id)):
            first, second = (to if each == name else each for each in ruling.pair)
            if first != second:
                moved[first, second] = ruling
        for ruling in {*self._rulings.values()} - {*moved.values()}:
            db.delete(ruling)
        db.flush()
        for pair, ruling in moved.items():
            ruling.prerequisite, ruling.concept = pair
        self._rulings = moved

    def _links(self) -> list[tuple[str, str]]:
        removed = {term.name for term in self._terms.values() if term.removed}
        return [pair for pair, ruling in self._rulings.items() if ruling.needed and removed.isdisjoint(pair)]

    def _refuse_cycle(self, subject: str) -> None:
        order = TopologicalSorter[str]()
        for prerequisite, concept in self._links():
            order.add(concept, prerequisite)
        try:
            order.prepare()
        except CycleError as error:
            raise UserError(f"{subject} would close a cycle: {' → '.join(error.args[1])}.") from None


def _required(name: str) -> str:
    if not tidy(name):
        raise UserError("A concept needs a name.")
    return tidy(name)


def _distinct(names: Iterable[str]) -> list[str]:
    first: dict[str, str] = {}
    for name in filter(None, names):
        first.setdefault(folded(name), name)
    return list(first.values())
