"""`courselens concepts`."""

from pathlib import Path
from typing import Annotated

import typer
from rich.table import Table

from engines.concepts.records import MAX_CONCEPTS, METHODS, PREDICTED_FROM, ConceptMap
from engines.errors import UserError
from lti_tool.cli.common import Compare, Output, messages, out, progress_bar
from lti_tool.concepts import wording

SHOWN = 20
NOTES = 5


def concepts(
    documents: Annotated[
        Path, typer.Argument(help="A folder of course files, or a table of document, position and text.")
    ],
    concepts: Annotated[
        Path | None, typer.Option(help="A table of concept and aliases. Without it, they are found in the text.")
    ] = None,
    known: Annotated[Path | None, typer.Option(help="Your answers: prerequisite, concept and label (1 or 0).")] = None,
    pairs: Annotated[
        Path | None, typer.Option(help="Judge these pairs (prerequisite, concept) instead of drawing a map.")
    ] = None,
    find: Annotated[
        int | None, typer.Option(min=1, max=MAX_CONCEPTS, help="List this many concepts instead of drawing a map.")
    ] = None,
    lessons: Annotated[Path | None, typer.Option(help="Also write where each concept is taught to this file.")] = None,
    method: Annotated[str, typer.Option(help=f"One of {', '.join(METHODS)}.")] = "auto",
    compare: Compare = False,
    output: Output = None,
) -> None:
    """Draft a map of which concepts must be learned before which, from a course's material."""
    from engines.concepts import engine
    from lti_tool.concepts import files
    from lti_tool.tables import Columns, output_format, write_table

    def give(columns: Columns) -> None:
        if output:
            write_table(output, columns)
        else:
            table = Table(*columns)
            for row in zip(*columns.values(), strict=True):
                table.add_row(*map(str, row))
            out.print(table)

    engine.check_method(method)
    if find and (concepts or known or pairs or lessons or compare):
        raise UserError("--find only lists concepts. Leave out --concepts, --known, --pairs, --lessons and --compare.")
    for path in filter(None, (output, lessons)):
        output_format(path)
    listed = files.read_concepts(concepts) if concepts else None
    names = files.Names(listed)
    answers = files.read_answers(known, names) if known else []
    asked, as_written = files.read_pairs(pairs, names) if pairs else ([], {})

    with progress_bar() as progress:
        material = files.read_material(documents, progress)
        for sentence in material.unread:
            messages.print(f"Left out: {sentence}")
        if find:
            return give(files.concept_columns(engine.find_concepts(material.documents, find, progress)))
        study = engine.study_course(material.documents, listed, progress, including=names.seen)
        verdict = engine.compare(study, answers, progress) if compare else None
        if method == "hypercprl" or (verdict and verdict.hypercprl_share):
            study = engine.with_hypercprl(study, answers, progress)
    if verdict:
        out.print(wording.verdict(verdict))
    if lessons:
        write_table(lessons, files.lesson_columns(engine.lessons(study)))
    if pairs:
        likely = engine.judge_pairs(study, asked, answers, method, verdict).round(6)
        return give({**as_written, "probability": likely, "predicted": (likely >= PREDICTED_FROM).astype(int)})
    drawn = engine.draw_map(study, answers, method, verdict)
    if drawn.refused:
        raise UserError(f"{wording.cycle(drawn.refused[0])} Remove one of those rows from {known}.")
    if output:
        write_table(output, files.map_columns(drawn.edges))
    else:
        _summarise(drawn)


def _summarise(drawn: ConceptMap) -> None:
    needs: dict[str, list[str]] = {}
    for edge in drawn.edges:
        needs.setdefault(edge.concept, []).append(f"{edge.prerequisite} ({wording.confidence(edge).lower()})")
    table = Table("Concept", "Needs", "Taught in")
    for lesson in [lesson for lesson in drawn.lessons if lesson.concept in needs][:SHOWN]:
        table.add_row(lesson.concept, ", ".join(needs[lesson.concept]), lesson.taught.document if lesson.taught else "")
    out.print(f"Concepts: {len(drawn.lessons):,}. Links: {len(drawn.edges):,}.", table)
    notes = {
        "Used before they are taught": list(filter(None, map(wording.early_use, drawn.lessons))),
        "Never named in the material": [lesson.concept for lesson in drawn.lessons if not lesson.mentions],
        "Answer these in --known to improve the map most": [wording.question(edge) for edge in drawn.questions[:NOTES]],
    }
    for title, lines in notes.items():
        if lines:
            more = [f"and {len(lines) - NOTES} more"] * (len(lines) > NOTES)
            out.print("\n  ".join([f"{title}:", *lines[:NOTES], *more]))
    out.print("Add -o map.csv for every link and its evidence.")
