"""Running the engine on what is stored. Only workers import this, and only when a job runs."""

from contextlib import suppress
from dataclasses import replace

from sqlalchemy import delete, select, update

from engines.concepts import engine
from engines.concepts.analysis import Analysis, StaleAnalysis
from engines.concepts.records import Document
from engines.errors import TooFewLabels
from engines.progress import Progress
from lti_tool.core.database import db, insert_missing, now
from lti_tool.core.documents.reader import is_readable
from lti_tool.features.concepts.glossary import concepts_of
from lti_tool.features.concepts.layout import lay_out
from lti_tool.features.concepts.models import (
    Reading,
    StoredStudy,
    answers_of,
    digest_of,
    map_of,
    readings_of,
    rulings_of,
)
from lti_tool.features.concepts.questions import continued, still_open
from lti_tool.features.concepts.records import Concepts, Drawing

_QUICK_CHARACTERS, _QUICK_CONCEPTS = 500_000, 600


class Fitting:
    def __init__(self, course_id: int, progress: Progress) -> None:
        self._course_id, self._progress = course_id, progress
        self._map = map_of(course_id)
        self._readings = [reading for reading in readings_of(course_id).values() if reading.is_used]
        self._material = digest_of(*((each.lms_id, each.title, each.digest) for each in self._readings))
        self._answers = answers_of(course_id)
        self._study: Analysis | None = None
        self._studied, self._concepts, self._trained_on = "", Concepts(), ""
        if stored := db.execute(select(StoredStudy.__table__).filter_by(course_id=course_id)).first():
            with suppress(StaleAnalysis):
                self._study = Analysis.from_bytes(stored.data)
                self._studied, self._concepts, self._trained_on = stored.material, stored.concepts, stored.trained_on

    @property
    def is_stale(self) -> bool:
        if self._map.found_in != self._material:
            return True
        concepts = tuple(concepts_of(self._course_id))
        return concepts != self._concepts.listed or (bool(concepts) and self._studied != self._material)

    @property
    def is_large(self) -> bool:
        characters = sum(reading.characters for reading in self._readings)
        return characters > _QUICK_CHARACTERS or len(concepts_of(self._course_id)) > _QUICK_CONCEPTS

    @property
    def has_study(self) -> bool:
        return self._study is not None

    @property
    def needs_training(self) -> bool:
        is_wanted = self._map.method == "hypercprl" or bool(self._map.verdict and self._map.verdict.hypercprl_share)
        return is_wanted and self.has_study and self._trained_on != digest_of(self._answers)

    def study(self) -> None:
        documents = self._documents()
        if self._map.found_in != self._material:
            found = engine.find_concepts(documents, progress=self._progress) if documents else []
            self._map.found, self._map.found_in = Concepts(tuple(found)), self._material
            db.commit()
        concepts = concepts_of(self._course_id)
        self._study = engine.analyse_course(documents, concepts, self._progress) if concepts else None
        self._studied, self._concepts, self._trained_on = self._material, Concepts(tuple(concepts)), ""
        self._store()

    def train(self) -> None:
        if self._study:
            with suppress(TooFewLabels):
                self._study = engine.train_hypercprl(self._study, self._answers, self._progress)
            self._trained_on = digest_of(self._answers)
            self._store()

    def compare(self) -> None:
        if self._study:
            with suppress(TooFewLabels):
                self._map.verdict = engine.compare(self._study, self._answers, self._progress)

    def draw(self) -> None:
        drawing = Drawing()
        if self._study:
            # HyperCPRL is trained on the slow queue. Until it is, the map is drawn without it.
            chosen = (self._map.method, self._map.verdict) if self._study.hypercprl_log_odds.size else ("auto", None)
            drawn = engine.draw_map(self._study, self._answers, *chosen, self._progress)
            pairs = [(edge.prerequisite, edge.concept) for edge in drawn.edges]
            layout = lay_out([lesson.concept for lesson in drawn.lessons], pairs)
            asked = still_open(self._map.drawing.map.questions, rulings_of(self._course_id), self._study.index)
            questions = continued(next(asked, None), drawn.questions)
            drawing = Drawing(self._concepts.listed, replace(drawn, questions=questions), layout)
        self._map.drawing, self._map.drawn_at = drawing, now()
        self._map.concepts, self._map.links = len(drawing.concepts), len(drawing.map.edges)
        self._map.used_early = sum(bool(lesson.used_earlier) for lesson in drawing.map.lessons)

    def _documents(self) -> list[Document]:
        texts = dict(db.execute(select(Reading.lms_id, Reading.text).filter_by(course_id=self._course_id)).all())
        return [
            Document(reading.lms_id, position, _with_title(reading.title, texts.get(reading.lms_id, "")))
            for position, reading in enumerate(self._readings)
        ]

    def _store(self) -> None:
        if self._study:
            values = {"material": self._studied, "concepts": self._concepts, "trained_on": self._trained_on}
            insert_missing(StoredStudy, [{"course_id": self._course_id, **values, "data": b""}])
            ours = update(StoredStudy).filter_by(course_id=self._course_id)
            db.execute(ours.values(data=self._study.to_bytes(), **values))
        else:
            db.execute(delete(StoredStudy).filter_by(course_id=self._course_id))
        db.commit()


def _with_title(title: str, text: str) -> str:
    """The engine takes the first line for the title. A file's name is none."""
    return text if is_readable(title) or text.startswith(f"{title}\n") else f"{title}\n{text}"
