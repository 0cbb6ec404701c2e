"""Reads and checks the atlas's text files. docs/atlas.md gives the format."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from graphlib import CycleError, TopologicalSorter
from pathlib import Path
from typing import NamedTuple

from engines.errors import UserError
from engines.messages import _

SHIPPED = Path(__file__).with_name("subjects")
MAX_BYTES = 1_000_000


class Entry(NamedTuple):
    """One sense of a concept: "tree" has an entry in each subject that teaches it."""

    subject: str
    name: str
    aliases: list[str]
    """English and Chinese."""
    prerequisites: list[str]
    """One that starts with ~ is loose: usually taught first, but not strictly needed."""
    is_core: bool
    is_broad: bool
    """A word that its subject uses all along, such as "system", and that is seldom a lesson of its own."""
    place: str
    """The file and line, for messages."""


@dataclass(frozen=True)
class Subjects:
    titles: dict[str, list[str]]
    """Each subject's names, by its id, which is its file's name."""
    entries: list[Entry]
    links: dict[tuple[int, int], bool]
    """By a prerequisite's index in `entries` and its dependant's: whether the link is firm, and not loose."""


def own_files() -> list[Path]:
    """The files in the folder that COURSELENS_ATLAS names."""
    folder = os.environ.get("COURSELENS_ATLAS")
    if not folder:
        return []
    if not Path(folder).is_dir():
        raise UserError(_("COURSELENS_ATLAS names {folder}, which is not a folder.", folder=folder))
    return sorted(path for path in Path(folder).glob("*.txt") if not path.name.startswith("."))


def read_subjects(paths: Sequence[Path]) -> Subjects:
    """A file with the name of an earlier one adds to that subject, and replaces the concepts that it lists again."""
    titles: dict[str, list[str]] = {}
    entries: dict[tuple[str, str], Entry] = {}
    for path in paths:
        own: dict[tuple[str, str], Entry] = {}
        titles.setdefault(path.stem, [path.stem])
        for place, line in _lines(path):
            if line.startswith("subject:"):
                titles[path.stem] = _items(line.removeprefix("subject:").replace("|", ";")) or [path.stem]
            elif not line.startswith(("#", "field:")):
                entry = _entry(path.stem, line, place)
                if own.setdefault((path.stem, entry.name.casefold()), entry) is not entry:
                    raise UserError(_('{place}: "{name}" is listed twice. Keep one.', place=place, name=entry.name))
        entries |= own
    listed = list(entries.values())
    return Subjects(titles, listed, _links(listed))


def _lines(path: Path) -> Iterator[tuple[str, str]]:
    try:
        if path.stat().st_size > MAX_BYTES:
            raise UserError(
                _(
                    "{path} is over the atlas's limit of {limit} bytes a file. Split it.",
                    path=str(path),
                    limit=MAX_BYTES,
                )
            )
        text = path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise UserError(_("{path} is not in UTF-8. Save it in that encoding.", path=str(path))) from None
    except OSError as error:
        raise UserError(_("{path} cannot be opened: {cause}.", path=str(path), cause=error.strerror)) from None
    name = path.name
    for number, line in enumerate(text.replace("；", ";").replace("｜", "|").splitlines(), 1):
        if line := line.strip():
            yield f"{name}, line {number}", line


def _items(part: str) -> list[str]:
    return [item for each in part.split(";") if (item := each.strip())]


def _entry(subject: str, line: str, place: str) -> Entry:
    parts = line.lstrip("*~").split("|")
    if len(parts) != 4 or not parts[0].strip():
        raise UserError(
            _("{place}: write a concept as {form}.", place=place, form="name | aliases | Chinese names | prerequisites")
        )
    name, aliases, chinese, prerequisites = parts
    others = _items(f"{aliases};{chinese}")
    return Entry(subject, name.strip(), others, _items(prerequisites), line[0] == "*", line[0] == "~", place)


def _links(entries: Sequence[Entry]) -> dict[tuple[int, int], bool]:
    index: dict[str, int] = {}
    for number, entry in enumerate(entries):
        for name in (entry.name, *entry.aliases):
            if (owner := index.setdefault(f"{entry.subject}/{name}".casefold(), number)) != number:
                raise UserError(
                    _(
                        '{place}: "{name}" already names the concept in {other}.',
                        place=entry.place,
                        name=name,
                        other=entries[owner].place,
                    )
                )
    needs: dict[int, dict[int, bool]] = {}
    for number, entry in enumerate(entries):
        for written in entry.prerequisites:
            name = written.removeprefix("~").strip()
            found = index.get(f"{entry.subject}/{name}".casefold(), index.get(name.casefold()))
            if found is None:
                raise UserError(
                    _(
                        '{place}: the prerequisite "{name}" is not in the atlas. Add or correct it.',
                        place=entry.place,
                        name=name,
                    )
                )
            needs.setdefault(number, {})[found] = name == written
    try:
        TopologicalSorter(needs).prepare()
    except CycleError as error:
        cycle = [entries[number] for number in error.args[1]]
        names = " → ".join(entry.name for entry in cycle)
        raise UserError(
            _("{place}: these prerequisites form a cycle: {cycle}. Remove one.", place=cycle[0].place, cycle=names)
        ) from None
    return {(before, after): is_firm for after, befores in needs.items() for before, is_firm in befores.items()}
