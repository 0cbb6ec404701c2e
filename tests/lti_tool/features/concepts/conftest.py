from functools import cache

import pytest

from engines.concepts.engine import analyse_course
from engines.concepts.records import Concept
from lti_tool.core.documents.reader import document_text
from sample_lms.synthetic.course import sample_school
from sample_lms.synthetic.material import add_material
from support.installation import run_jobs

TERMS = "variable,string,operator,loop,for loop,list,function,parameter,recursion,sorting,merge sort,memoization"


# Nearly every test starts from the same material, so it is read and analysed once.
read_once = cache(document_text)


@cache
def analysed(documents, concepts, found):
    return analyse_course(documents, concepts, found=found)


def analyse_once(documents, concepts, progress, found):
    return analysed(tuple(documents), tuple(concepts), frozenset(found))


@pytest.fixture
def school():
    return sample_school(12, parts=[add_material])


@pytest.fixture
def findable(monkeypatch):
    """What the finder knows. It stands in for the real one, so that these tests do not move when that improves."""
    terms = TERMS.split(",")

    def find_concepts(documents, progress):
        text = " ".join(document.text for document in documents).lower()
        return [Concept(term, (f"{term}s",)) for term in terms if term in text]

    monkeypatch.setattr("engines.concepts.engine.find_concepts", find_concepts)
    monkeypatch.setattr("engines.concepts.engine.analyse_course", analyse_once)
    monkeypatch.setattr("lti_tool.features.concepts.pull.document_text", read_once)
    return terms


@pytest.fixture
def teacher(findable, launch, course):
    teacher = launch(course.teacher)
    run_jobs()
    return teacher
