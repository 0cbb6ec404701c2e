"""Tables and folders as the concepts engine's records, and its results as columns."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from engines.concepts.records import MAX_CONCEPTS, Concept, Document, Edge, Lesson, PairAnswer
from engines.errors import UserError
from engines.messages import _
from engines.progress import Progress, silent
from lti_tool.core.documents.errors import Unreadable
from lti_tool.core.documents.lines import unwrapped
from lti_tool.core.documents.order import natural_order
from lti_tool.core.documents.reader import MAX_BYTES, document_text, is_readable
from lti_tool.core.spelling import folded
from lti_tool.core.spreadsheets import Columns, ColumnSpec, Source, Table, Upload, read_table
from lti_tool.features.concepts import wording
from lti_tool.features.concepts.records import MAX_NAME, ImportedConcept, ImportedLink, MapFile

MAX_IMPORT_ROWS = 20_000

_PAIR = (ColumnSpec("prerequisite"), ColumnSpec("concept"))
_LABEL = ColumnSpec("label", "flag", required=False)
_CONCEPT = (ColumnSpec("concept"), ColumnSpec("aliases", required=False))


@dataclass(frozen=True)
class LoadedMaterial:
    documents: list[Document]
    unread: list[str]
    """A sentence for each file that was left out."""


class NameMatcher:
    """Matches the names in a table to concepts, whatever their case and spacing, and by their aliases too."""

    def __init__(self, concepts: Sequence[Concept] | None = None) -> None:
        """Without concepts, every name is taken for one."""
        self._is_closed = concepts is not None
        self._exact = {concept.name for concept in concepts or ()}
        self._loose: dict[str, set[str]] = {}
        for concept in concepts or ():
            for alias in concept.aliases:
                self._loose.setdefault(folded(alias), set()).add(concept.name)
        self._loose |= {folded(name): set() for name in self._exact}
        for name in self._exact:
            self._loose[folded(name)].add(name)

    @property
    def seen(self) -> list[str]:
        return sorted(self._exact)

    def column(self, table: Table, column: str) -> list[str]:
        found = []
        for index, name in enumerate(_names(table, column)):
            if not self._is_closed and folded(name) not in self._loose:
                self._exact.add(name)
                self._loose[folded(name)] = {name}
            matches = [name] if name in self._exact else sorted(self._loose.get(folded(name), ()))
            if not matches:
                raise table.error(index, column, "is not in the list of concepts. Add it there, or correct it here.")
            if len(matches) > 1:
                raise table.error(index, column, f"could be {' or '.join(matches)}. Write the one that you mean.")
            found += matches
        return found


def _names(table: Table, column: str) -> list[str]:
    names = table.texts(column)
    for index, name in enumerate(names):
        if len(name) > MAX_NAME:
            raise table.error(index, column, _("is longer than {limit} characters. Shorten it.", limit=MAX_NAME))
    return names


def read_material(path: Path, progress: Progress = silent) -> LoadedMaterial:
    """A table, a folder of course files, or one such file."""
    if path.is_dir():
        material = _read_files(path, _course_files(path), progress)
    # Spreadsheets save tab-separated tables as .txt.
    elif is_readable(path.name) and path.suffix.lower() != ".txt":
        material = _read_files(path.parent, [path], progress)
    else:
        material = LoadedMaterial(read_documents(path), [])
    if not any(document.text for document in material.documents):
        raise UserError("\n".join([f"{path} gave no text to map.", *material.unread]))
    return material


def read_documents(source: Source) -> list[Document]:
    columns = [ColumnSpec("document", "id"), ColumnSpec("position", "number"), ColumnSpec("text", allow_blank=True)]
    table = read_table(source, [*columns, ColumnSpec("course", "id", required=False)])
    table.require_unique(*["course"] * ("course" in table), "document")
    texts = map(unwrapped, table.texts("text"))
    return list(
        map(Document, table.texts("document"), table.numbers("position").tolist(), texts, table.texts("course"))
    )


def _course_files(folder: Path) -> list[Path]:
    def is_clutter(path: Path) -> bool:
        return any(part.startswith((".", "~$", "__MACOSX")) for part in path.relative_to(folder).parts)

    paths = (path for path in sorted(folder.rglob("*")) if path.is_file() and not is_clutter(path))
    return sorted(paths, key=lambda path: natural_order(path.relative_to(folder).as_posix()))


def _read_files(folder: Path, paths: Sequence[Path], progress: Progress) -> LoadedMaterial:
    material = LoadedMaterial([], [])
    for position, path in enumerate(paths):
        progress("Reading the files", position / len(paths))
        name = path.relative_to(folder).as_posix().encode(errors="replace").decode()
        try:
            with path.open("rb") as file:
                data = file.read(MAX_BYTES + 1) if is_readable(name) else b""
            material.documents.append(Document(name, position, document_text(name, data)))
        except Unreadable as error:
            material.unread.append(str(error))
        except OSError as error:
            material.unread.append(f"{name} cannot be opened: {error.strerror}.")
    return material


def read_concepts(source: Source) -> list[Concept]:
    return _concepts(read_table(source, _CONCEPT))


def _concepts(table: Table) -> list[Concept]:
    if len(table) > MAX_CONCEPTS:
        raise UserError(
            _(
                "{file} has {concepts} concepts, and a map can have {limit}. Remove some.",
                file=table.name,
                concepts=len(table),
                limit=MAX_CONCEPTS,
            )
        )
    table.require_unique("concept")
    aliases = (tuple(filter(None, map(str.strip, cell.split("|")))) for cell in table.texts("aliases"))
    return list(map(Concept, _names(table, "concept"), aliases))


def read_answers(source: Source, names: NameMatcher) -> list[PairAnswer]:
    """With no label column, as in an exported map, every row is a yes."""
    return list(dict.fromkeys(_answers(read_table(source, [*_PAIR, _LABEL]), names)))


def _answers(table: Table, names: NameMatcher) -> list[PairAnswer]:
    """One for each row."""
    pairs = list(zip(names.column(table, "prerequisite"), names.column(table, "concept"), strict=True))
    labels = table.flags("label") if "label" in table else [True] * len(table)
    answers: dict[tuple[str, str], bool] = {}
    for index, (pair, label) in enumerate(zip(pairs, labels, strict=True)):
        if label is None:
            raise table.error(index, "label", _("has no value. Write 1 for a prerequisite, or 0 for none."))
        if answers.setdefault(pair, label) != label:
            raise table.error(index, "label", _("contradicts an earlier row for the same pair. Keep one of the two."))
    return [PairAnswer(*pair, answers[pair]) for pair in pairs]


def _lists_concepts(upload: Upload) -> bool:
    """Whether the table has no prerequisites, but says more about its concepts."""
    more = ("aliases", "new_name", "core")
    try:
        table = read_table(upload, [ColumnSpec(name, required=False) for name in ("concept", "prerequisite", *more)])
    except UserError:
        # Reading it as links gives the message.
        return False
    return "prerequisite" not in table and any(name in table for name in more)


def read_map_file(upload: Upload) -> MapFile:
    """A table of links, or one of concepts."""
    if _lists_concepts(upload):
        optional = ColumnSpec("new_name", required=False), ColumnSpec("core", "flag", required=False)
        table = read_table(upload, [*_CONCEPT, *optional])
        core = table.flags("core") if "core" in table else [None] * len(table)
        concepts = (
            ImportedConcept(each.name, new_name, each.aliases if "aliases" in table else None, is_core)
            for each, new_name, is_core in zip(_concepts(table), _names(table, "new_name"), core, strict=True)
        )
        return MapFile(upload.name, concepts=tuple(concepts))
    table = read_table(upload, [*_PAIR, _LABEL, ColumnSpec("source", required=False)])
    if len(table) > MAX_IMPORT_ROWS:
        raise UserError(_("An import can have {limit} pairs at most. Split the file.", limit=MAX_IMPORT_ROWS))
    links = (
        ImportedLink(each.prerequisite, each.concept, each.needed, source.lower() in ("draft", "teacher"))
        for each, source in zip(_answers(table, NameMatcher()), table.texts("source"), strict=True)
    )
    return MapFile(upload.name, tuple(links))


def read_pairs(source: Source, names: NameMatcher) -> tuple[list[tuple[str, str]], Columns]:
    """The pairs by their concepts' names, and as they were written."""
    table = read_table(source, _PAIR)
    pairs = zip(names.column(table, "prerequisite"), names.column(table, "concept"), strict=True)
    return list(pairs), {column.name: table.texts(column.name) for column in _PAIR}


def map_columns(edges: Sequence[Edge]) -> Columns:
    return {
        "prerequisite": [edge.prerequisite for edge in edges],
        "concept": [edge.concept for edge in edges],
        "probability": [round(edge.probability, 3) for edge in edges],
        "evidence": [wording.evidence(edge) for edge in edges],
        "source": ["teacher" if edge.by_teacher else "draft" for edge in edges],
    }


def concept_columns(concepts: Sequence[Concept]) -> Columns:
    return {"concept": [each.name for each in concepts], "aliases": ["|".join(each.aliases) for each in concepts]}


def lesson_columns(lessons: Sequence[Lesson]) -> Columns:
    return {
        "concept": [lesson.concept for lesson in lessons],
        "rank": [lesson.rank for lesson in lessons],
        "core": [int(lesson.core) for lesson in lessons],
        "mentions": [lesson.mentions for lesson in lessons],
        "taught_in": [lesson.taught and lesson.taught.document for lesson in lessons],
        "passage": [lesson.taught and lesson.taught.excerpt for lesson in lessons],
        "used_earlier_in": [lesson.used_earlier and lesson.used_earlier.document for lesson in lessons],
    }
