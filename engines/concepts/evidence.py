"""The reasons and passages behind an edge."""

from functools import cache

from engines.concepts.analysis import Analysis
from engines.concepts.passages import NO_PASSAGE
from engines.concepts.records import Edge, Lesson, Passage, Reason

_MIN_ATLAS_CONFIDENCE = 0.3


class EvidenceFinder:
    def __init__(self, analysis: Analysis) -> None:
        self._analysis, self._passages = analysis, analysis.passages
        self._taught: list[int] = analysis.passages.taught.tolist()
        self._passages_naming = cache(lambda concept: set(analysis.passages.of(concept).tolist()))
        self._passage = cache(self._read)

    def lessons(self) -> tuple[Lesson, ...]:
        analysis, taught = self._analysis, self._taught
        rank, is_core = analysis.ranks.tolist(), analysis.is_core.tolist()
        return tuple(
            Lesson(
                analysis.concepts[concept],
                int(analysis.mention_counts[concept]),
                self._passage(taught[concept]),
                self._passage(int(self._passages.used_earlier[concept])),
                rank=rank[concept] + 1,
                core=is_core[concept],
            )
            for concept in sorted(
                range(len(taught)), key=lambda concept: (taught[concept] == NO_PASSAGE, taught[concept])
            )
        )

    def edge(self, before: int, after: int, probability: float, by_teacher: bool = False) -> Edge:
        analysis, document = self._analysis, self._passages.document
        first, second = self._taught[before], self._taught[after]
        together = sorted(self._passages_naming(before) & self._passages_naming(after))
        used, is_earlier = [], False
        if NO_PASSAGE not in (first, second):
            naming = self._passages.of(before)
            used = naming[document[naming] == document[second]].tolist()
            (course, position), (its_course, its_position) = analysis.document_order[document[[first, second]]].tolist()
            in_order = first < second if document[first] == document[second] else position < its_position
            is_earlier = course == its_course and in_order
        holds = {
            Reason.TEACHER: by_teacher,
            Reason.ATLAS: analysis.pair_feature("in_atlas")[before, after] >= _MIN_ATLAS_CONFIDENCE,
            Reason.IN_NAME: analysis.pair_feature("in_name")[before, after] > 0,
            Reason.DEFINES: analysis.pair_feature("in_definition")[before, after] > 0,
            Reason.EXPLAINS: bool(used) and document[first] != document[second],
            Reason.EARLIER: is_earlier,
            Reason.TOGETHER: bool(together),
        }
        # Best is a sentence with both, in the document that teaches the concept.
        links = [each for each in used if each in self._passages_naming(after)] or together or used
        link = min(links[:5], key=lambda each: bool(self._passages.is_heading[each]), default=NO_PASSAGE)
        quoted = dict.fromkeys(self._passage(each) for each in (link, first, second))
        return Edge(
            analysis.concepts[before],
            analysis.concepts[after],
            probability,
            tuple(reason for reason, is_so in holds.items() if is_so) or (Reason.MEANING,),
            tuple(passage for passage in quoted if passage),
        )

    def _read(self, passage: int) -> Passage | None:
        if passage == NO_PASSAGE:
            return None
        return Passage(self._analysis.documents[self._passages.document[passage]], self._passages.excerpt(passage))
