"""The reasons and passages behind an edge."""

from functools import cache

from engines.concepts.lessons import NONE
from engines.concepts.prior import BLEND
from engines.concepts.records import Edge, Lesson, Passage, Reason
from engines.concepts.study import Study

_IN_NAME = list(BLEND).index("in_name")


class Evidence:
    def __init__(self, study: Study) -> None:
        self._study, self._passages = study, study.passages
        self._taught: list[int] = study.passages.taught.tolist()
        self._naming = cache(lambda concept: set(study.passages.of(concept).tolist()))
        self._passage = cache(self._read)

    def lessons(self) -> tuple[Lesson, ...]:
        study, taught = self._study, self._taught
        return tuple(
            Lesson(
                study.concepts[concept],
                int(study.mentions[concept]),
                self._passage(taught[concept]),
                self._passage(int(self._passages.used_earlier[concept])),
            )
            for concept in sorted(range(len(taught)), key=lambda concept: (taught[concept] == NONE, taught[concept]))
        )

    def edge(self, before: int, after: int, probability: float, by_teacher: bool = False) -> Edge:
        study, document = self._study, self._passages.document
        first, second = self._taught[before], self._taught[after]
        together = sorted(self._naming(before) & self._naming(after))
        used, is_earlier = [], False
        if NONE not in (first, second):
            naming = self._passages.of(before)
            used = naming[document[naming] == document[second]].tolist()
            (course, position), (its_course, its_position) = study.schedule[document[[first, second]]].tolist()
            in_order = first < second if document[first] == document[second] else position < its_position
            is_earlier = course == its_course and in_order
        holds = {
            Reason.TEACHER: by_teacher,
            Reason.IN_NAME: study.opinions[_IN_NAME, before, after] > 0,
            Reason.EXPLAINS: bool(used) and document[first] != document[second],
            Reason.EARLIER: is_earlier,
            Reason.TOGETHER: bool(together),
        }
        # Best is a sentence with both, in the document that teaches the concept.
        links = [each for each in used if each in self._naming(after)] or together or used
        link = min(links[:5], key=lambda each: bool(self._passages.is_heading[each]), default=NONE)
        shown = dict.fromkeys(self._passage(each) for each in (link, first, second))
        return Edge(
            study.concepts[before],
            study.concepts[after],
            probability,
            tuple(reason for reason, is_so in holds.items() if is_so) or (Reason.MEANING,),
            tuple(passage for passage in shown if passage),
        )

    def _read(self, passage: int) -> Passage | None:
        if passage == NONE:
            return None
        return Passage(self._study.documents[self._passages.document[passage]], self._passages.excerpt(passage))
