"""What an imported file would change in the map, and making that change."""

from collections import defaultdict
from dataclasses import dataclass, field

from engines.concepts.records import Concept
from engines.errors import UserError
from engines.messages import _, ngettext, sentences
from lti_tool.core.spelling import folded
from lti_tool.features.concepts.concept_list import by_spelling, clean_name
from lti_tool.features.concepts.editing import MapEditor
from lti_tool.features.concepts.map_view import MapView
from lti_tool.features.concepts.overview import within
from lti_tool.features.concepts.records import ImportedConcept, MapFile

Pair = tuple[str, str]


@dataclass
class ImportPlan:
    """Every list but `renamed` uses the names that the concepts will have."""

    replaces: bool
    """Whether what the file lacks is removed."""
    guessed_renames: bool = False
    """Whether the links alone suggest that a concept has a new name."""
    renamed: dict[str, str] = field(default_factory=dict)
    respelled: dict[str, tuple[str, ...]] = field(default_factory=dict)
    core: dict[str, bool] = field(default_factory=dict)
    new_concepts: list[str] = field(default_factory=list)
    removed_concepts: list[str] = field(default_factory=list)
    answers: dict[Pair, bool] = field(default_factory=dict)
    """All of the file's links and noes."""
    added: list[Pair] = field(default_factory=list)
    turned: list[Pair] = field(default_factory=list)
    """In their new direction."""
    removed: list[Pair] = field(default_factory=list)
    denied: list[Pair] = field(default_factory=list)
    """New noes on pairs that have no link."""
    confirmed: int = 0
    links_before: int = 0

    @property
    def summary(self) -> str:
        edited = len(self.respelled.keys() | self.core.keys())
        counts = (
            ngettext("{count} link added.", "{count} links added.", len(self.added)),
            ngettext("{count} link removed.", "{count} links removed.", len(self.removed)),
            ngettext("{count} link reversed.", "{count} links reversed.", len(self.turned)),
            ngettext("{count} drafted link confirmed.", "{count} drafted links confirmed.", self.confirmed),
            ngettext("{count} pair answered no.", "{count} pairs answered no.", len(self.denied)),
            ngettext("{count} concept added.", "{count} concepts added.", len(self.new_concepts)),
            ngettext("{count} concept removed.", "{count} concepts removed.", len(self.removed_concepts)),
            ngettext("{count} concept renamed.", "{count} concepts renamed.", len(self.renamed)),
            ngettext("{count} concept edited.", "{count} concepts edited.", edited),
        )
        return sentences(*(each for each in counts if each.values["count"])) or _("No change.")

    @property
    def links_after(self) -> int:
        return self.links_before + len(self.added) - len(self.removed)


def plan_import(file: MapFile, view: MapView, replaces: bool | None = None, guesses_renames: bool = True) -> ImportPlan:
    """By default a file replaces the map if it is an export, or holds most of what the map has."""
    known = by_spelling(list(view.concepts.values()))
    if file.concepts:
        return _plan_concepts(file.concepts, view, known, replaces)
    own = {each.pair: each.needed for each in view.answers}
    links = {pair for pair, edge in view.edges.items() if not edge.by_teacher} | {pair for pair in own if own[pair]}
    names = {key: concept.name for key, concept in known.items()}
    new: dict[str, None] = {}

    def resolved(text: str) -> str:
        name = text if text in view.concepts else names.setdefault(folded(clean_name(text)), clean_name(text))
        if name not in view.concepts:
            new[name] = None
        return name

    rows = [((resolved(each.prerequisite), resolved(each.concept)), each) for each in file.links]
    answers: dict[Pair, bool] = {}
    for (first, second), row in rows:
        if first == second:
            raise UserError(_("The file has “{first}” as its own prerequisite.", first=first))
        if answers.setdefault((first, second), row.needed) != row.needed:
            raise UserError(
                _("The file says both yes and no to “{first}” before “{second}”.", first=first, second=second)
            )
    exported = [pair for pair, row in rows if row.exported]
    if replaces is None:
        replaces = bool(exported) or (all(answers.values()) and 2 * len(links & answers.keys()) > len(links) > 0)
    gone = view.concepts.keys() - {name for pair in answers for name in pair}
    guessed = _guess_renames(exported, links, {*new}, gone) if replaces else {}
    renamed = guessed if guesses_renames else {}

    def after_renaming(pair: Pair) -> Pair:
        return renamed.get(pair[0], pair[0]), renamed.get(pair[1], pair[1])

    links, own = {*map(after_renaming, links)}, {after_renaming(pair): needed for pair, needed in own.items()}
    wanted = {pair for pair in answers if answers[pair]}
    turned = {pair for pair in wanted - links if pair[::-1] in links}
    unwanted = links - wanted if replaces else links & (answers.keys() - wanted)
    return ImportPlan(
        replaces,
        guessed_renames=bool(guessed),
        renamed=renamed,
        new_concepts=[name for name in new if name not in renamed.values()],
        answers=answers,
        added=sorted(wanted - links - turned),
        turned=sorted(turned),
        removed=sorted(pair for pair in unwanted if pair[::-1] not in turned),
        denied=sorted(pair for pair in answers.keys() - wanted - links if own.get(pair) is not False),
        confirmed=sum(not own.get(pair) for pair in wanted & links),
        links_before=len(links),
    )


def _guess_renames(exported: list[Pair], links: set[Pair], new: set[str], gone: set[str]) -> dict[str, str]:
    """A new name in exported rows is a concept's that the file no longer has, if only that one has those links."""
    had, has = defaultdict[tuple[str, int], set[str]](set), defaultdict[str, list[tuple[str, int]]](list)
    for side in (0, 1):
        for pair in links:
            had[pair[1 - side], side] |= {pair[side]} & gone
        for pair in exported:
            has[pair[side]].append((pair[1 - side], side))
    old_names: dict[str, str] = {}
    while True:
        claims = defaultdict[str, list[str]](list)
        for name in sorted(new - old_names.keys()):
            ends = [(old_names.get(end, end), side) for end, side in has[name] if end in old_names or end not in new]
            fitting = set.intersection(*(had[end] for end in ends)) - {*old_names.values()} if ends else set()
            if len(fitting) == 1:
                claims[fitting.pop()].append(name)
        found = {names[0]: old for old, names in claims.items() if len(names) == 1}
        if not found:
            return {old: name for name, old in old_names.items()}
        old_names |= found


def _plan_concepts(
    rows: tuple[ImportedConcept, ...], view: MapView, known: dict[str, Concept], replaces: bool | None
) -> ImportPlan:
    def find(text: str) -> Concept | None:
        return view.concepts.get(text) or known.get(folded(clean_name(text)))

    plan, listed, seen = ImportPlan(False), {find(row.name) for row in rows}, set[str]()
    for row in rows:
        concept, name = find(row.name), clean_name(row.new_name)
        if concept is None:
            # A name that was typed over is known by the spellings beside it.
            concept = next((each for each in map(find, row.aliases or ()) if each and each not in listed), None)
            name = name or clean_name(row.name)
        if concept is None:
            plan.new_concepts.append(name)
        elif concept.name in seen:
            raise UserError(_("The file has two rows for “{name}”. Keep one of them.", name=concept.name))
        else:
            seen.add(concept.name)
            name = name or concept.name
            if name != concept.name:
                plan.renamed[concept.name] = name
        if row.aliases is not None and {*row.aliases} != {*(concept.aliases if concept else ())}:
            plan.respelled[name] = row.aliases
        if row.core is not None and (concept is None or row.core != (concept.name in view.core)):
            plan.core[name] = row.core
    plan.replaces = 2 * len(seen) > len(view.concepts) if replaces is None else replaces
    plan.removed_concepts = [name for name in view.concepts if plan.replaces and name not in seen]
    return plan


def apply_plan(plan: ImportPlan, editor: MapEditor) -> None:
    for name in plan.removed_concepts:
        editor.remove(name)
    for name, new_name in plan.renamed.items():
        editor.rename(name, new_name, plan.respelled.get(new_name))
    for name in plan.new_concepts:
        editor.include(name)
    for name in plan.respelled.keys() - plan.renamed.values():
        editor.rename(name, name, plan.respelled[name])
    for name, is_core in plan.core.items():
        editor.set_core(name, is_core)
    if plan.answers:
        needs = defaultdict[str, list[str]](list)
        for before, after in filter(plan.answers.get, plan.answers):
            needs[after].append(before)
        # A link that a longer path still implies was left out as needless, which is not a no.
        implied = {after: within(after, needs, len(needs)) for after in {pair[1] for pair in plan.removed}}
        noes = [(before, after) for before, after in plan.removed if before not in implied[after]]
        noes += [(after, before) for before, after in plan.turned]
        editor.import_answers(dict.fromkeys(noes, False) | plan.answers, plan.replaces)
    editor.refuse_cycle("" if plan.replaces else _("The file cannot be added to your own links."))
