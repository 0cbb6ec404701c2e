"""Running the engine on what is stored. Only workers import this, and only when a job runs."""

import re
from contextlib import suppress
from dataclasses import replace

from sqlalchemy import delete, select, update

from engines.concepts import engine
from engines.concepts.analysis import Analysis, StaleAnalysis
from engines.concepts.records import Document
from engines.errors import TooFewLabels
from engines.progress import Progress
from engines.text import cache
from lti_tool.core.database import db, insert_missing, now
from lti_tool.core.documents.reader import is_readable
from lti_tool.features.concepts.concept_list import concepts_of
from lti_tool.features.concepts.models import (
    CourseDocument,
    StoredAnalysis,
    answers_of,
    digest_of,
    documents_of,
    edited_concepts_of,
    map_of,
    stored_answers_of,
)
from lti_tool.features.concepts.overview import core_of
from lti_tool.features.concepts.question_queue import core_first, unanswered, with_current_first
from lti_tool.features.concepts.records import ConceptList, MapSnapshot

_QUICK_CHARACTERS, _QUICK_CONCEPTS = 500_000, 600


class MapFit:
    def __init__(self, course_id: int, progress: Progress) -> None:
        self._course_id, self._progress = course_id, progress
        self._map = map_of(course_id)
        self._documents = [document for document in documents_of(course_id).values() if document.is_used]
        self._material_digest = digest_of(
            engine.knowledge(), *((each.lms_id, each.title, each.digest) for each in self._documents)
        )
        self._answers = answers_of(course_id)
        self._analysis: Analysis | None = None
        self._analysed_digest, self._concepts, self._trained_on = "", ConceptList(), ""
        if stored := db.execute(select(StoredAnalysis.__table__).filter_by(course_id=course_id)).first():
            with suppress(StaleAnalysis):
                self._analysis = Analysis.from_bytes(stored.data)
                self._analysed_digest, self._concepts = stored.material, stored.concepts
                self._trained_on = stored.trained_on

    @property
    def is_stale(self) -> bool:
        if self._map.material_digest != self._material_digest:
            return True
        concepts = tuple(concepts_of(self._course_id))
        return concepts != self._concepts.listed or (bool(concepts) and self._analysed_digest != self._material_digest)

    @property
    def is_large(self) -> bool:
        characters = sum(document.characters for document in self._documents)
        return characters > _QUICK_CHARACTERS or len(concepts_of(self._course_id)) > _QUICK_CONCEPTS

    @property
    def has_analysis(self) -> bool:
        return self._analysis is not None

    @property
    def needs_training(self) -> bool:
        is_wanted = self._map.method == "hypercprl" or bool(self._map.verdict and self._map.verdict.hypercprl_share)
        return is_wanted and self.has_analysis and self._trained_on != digest_of(self._answers)

    # A course's phrases are not recorded, so their vectors could never be erased with it.
    @cache.read_only()
    def analyse(self) -> None:
        documents = self._read_texts()
        if self._map.material_digest != self._material_digest:
            found = engine.find_concepts(documents, progress=self._progress) if documents else []
            self._map.found, self._map.material_digest = ConceptList(tuple(found)), self._material_digest
            db.commit()
        concepts = concepts_of(self._course_id)
        names = {concept.name for concept in self._map.found.listed}
        self._analysis = engine.analyse_course(documents, concepts, self._progress, found=names) if concepts else None
        self._analysed_digest, self._concepts = self._material_digest, ConceptList(tuple(concepts))
        self._trained_on = ""
        self._store_analysis()

    def train(self) -> None:
        if self._analysis:
            with suppress(TooFewLabels):
                self._analysis = engine.train_hypercprl(self._analysis, self._answers, self._progress)
            self._trained_on = digest_of(self._answers)
            self._store_analysis()

    def compare(self) -> None:
        if self._analysis:
            with suppress(TooFewLabels):
                self._map.verdict = engine.compare(self._analysis, self._answers, self._progress)

    def draw(self) -> None:
        snapshot = MapSnapshot()
        if self._analysis:
            # HyperCPRL is trained on the slow queue. Until it is, the map is drawn without it.
            chosen = (self._map.method, self._map.verdict) if self._analysis.hypercprl_log_odds.size else ("auto", None)
            drawn = engine.draw_map(self._analysis, self._answers, *chosen, self._progress)
            edges = tuple(edge for edge in drawn.edges if edge.by_teacher or self._map.drafts_links)
            core = core_of(drawn, edited_concepts_of(self._course_id))
            asked = unanswered(
                self._map.snapshot.map.questions, stored_answers_of(self._course_id), self._analysis.index
            )
            questions = with_current_first(next(asked, None), core_first(drawn.questions, core))
            snapshot = MapSnapshot(self._concepts.listed, replace(drawn, edges=edges, questions=questions))
        self._map.snapshot, self._map.drawn_at = snapshot, now()
        self._map.concepts, self._map.links = len(snapshot.concepts), len(snapshot.map.edges)
        self._map.used_early = sum(bool(lesson.used_earlier) for lesson in snapshot.map.lessons)

    def _read_texts(self) -> list[Document]:
        texts = dict(
            db.execute(select(CourseDocument.lms_id, CourseDocument.text).filter_by(course_id=self._course_id)).all()
        )
        return [
            Document(document.lms_id, position, _with_title(document.title, texts.get(document.lms_id, "")))
            for position, document in enumerate(self._documents)
        ]

    def _store_analysis(self) -> None:
        if self._analysis:
            values = {"material": self._analysed_digest, "concepts": self._concepts, "trained_on": self._trained_on}
            insert_missing(StoredAnalysis, [{"course_id": self._course_id, **values, "data": b""}])
            ours = update(StoredAnalysis).filter_by(course_id=self._course_id)
            db.execute(ours.values(data=self._analysis.to_bytes(), **values))
        else:
            db.execute(delete(StoredAnalysis).filter_by(course_id=self._course_id))
        db.commit()


def _with_title(title: str, text: str) -> str:
    """The engine takes the first line for the title. A file's name is not a title."""
    return text if is_readable(title) else f"# {title}\n" + re.sub(rf"\A(# )?{re.escape(title)}\n", "", text)
