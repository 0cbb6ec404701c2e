"""`courselens concepts`."""

from pathlib import Path
from typing import Annotated

import typer

from engines.concepts import engine
from engines.concepts.records import MAX_CONCEPTS, METHODS, ConceptMap
from engines.errors import UserError, check_method
from lti_tool.cli.output import Compare, Output, check_outputs, save
from lti_tool.cli.terminal import out, print_rows, printable, progress_bar, tell
from lti_tool.features.concepts import files, wording

SUMMARY_NOTES = 5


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
        int | None,
        typer.Option(min=1, max=MAX_CONCEPTS, metavar="N", help="List this many concepts instead of drawing a map."),
    ] = None,
    lessons: Annotated[Path | None, typer.Option(help="Also write where each concept is taught to this file.")] = None,
    method: Annotated[str, typer.Option(help=f"One of {', '.join(METHODS)}.")] = "auto",
    compare: Compare = False,
    output: Output = None,
) -> None:
    if find and (concepts or known or pairs or lessons or compare):
        raise UserError("--find only lists concepts. Leave out --concepts, --known, --pairs, --lessons and --compare.")
    verdict = drawn = None
    with progress_bar("Reading the files") as progress:
        check_method(method, METHODS)
        check_outputs([output, lessons], [documents, concepts, known, pairs])
        listed = files.read_concepts(concepts) if concepts else None
        names = files.NameMatcher(listed)
        answers = files.read_answers(known, names) if known else []
        asked, as_written = files.read_pairs(pairs, names) if pairs else ([], {})
        material = files.read_material(documents, progress)
        tell(*(f"Left out: {sentence}" for sentence in material.unread))
        if find:
            columns = files.concept_columns(engine.find_concepts(material.documents, find, progress))
        else:
            analysis = engine.analyse_course(material.documents, listed, progress, including=names.seen)
            verdict = engine.compare(analysis, answers, progress) if compare else None
            if method == "hypercprl" or (verdict and verdict.hypercprl_share):
                analysis = engine.train_hypercprl(analysis, answers, progress)
            progress("Weighing the links", 0)
            if pairs:
                probability, predicted = engine.predict_pairs(analysis, asked, answers, method, verdict, progress)
                columns = {**as_written, "probability": probability.round(6), "predicted": predicted.astype(int)}
            else:
                drawn = engine.draw_map(analysis, answers, method, verdict, progress)
                if drawn.refused:
                    raise UserError(f"{wording.cycle(drawn.refused[0])} Remove one of those rows from {known}.")
                columns = files.map_columns(drawn.edges)
            if lessons:
                save(lessons, files.lesson_columns(engine.lessons(analysis)), progress)
        if output:
            save(output, columns, progress)
    if drawn and not output:
        _summarise(drawn)
    elif not output:
        print_rows(list(columns), zip(*columns.values(), strict=True))
    if verdict:
        out.print(wording.verdict(verdict))


def _summarise(drawn: ConceptMap) -> None:
    needs: dict[str, list[str]] = {}
    for edge in drawn.edges:
        needs.setdefault(edge.concept, []).append(f"{edge.prerequisite} ({wording.confidence(edge).lower()})")
    rows = [
        (lesson.concept, ", ".join(needs.get(lesson.concept, ())), lesson.taught and lesson.taught.document)
        for lesson in drawn.lessons
        if lesson.core
    ]
    out.print(f"Concepts: {len(drawn.lessons):,}. Links: {len(drawn.edges):,}.")
    if drawn.subjects:
        out.print(printable(f"Subjects in the atlas: {', '.join(drawn.subjects)}."))
    print_rows(
        ("Concept", "Needs", "Taught in"), rows, "The core concepts" if drawn.lessons[len(rows) :] else "The map"
    )
    notes = {
        "Used before they are taught": list(filter(None, map(wording.early_use, drawn.lessons))),
        "Never named in the material": [lesson.concept for lesson in drawn.lessons if not lesson.mentions],
        "Answer these in --known to improve the map most": [
            wording.question(edge) for edge in drawn.questions[:SUMMARY_NOTES]
        ],
    }
    for title, lines in notes.items():
        if lines:
            more = [f"and {len(lines) - SUMMARY_NOTES} more"] * (len(lines) > SUMMARY_NOTES)
            out.print(printable("\n  ".join([f"\n{title}:", *lines[:SUMMARY_NOTES], *more])))
    out.print("\nAdd -o map.xlsx (or .csv) for every link and its evidence.")
