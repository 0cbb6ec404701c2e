import pytest

from engines.concepts.records import Concept
from sample_lms.synthetic.course import sample_school
from sample_lms.synthetic.material import add_material
from support.installation import run_jobs

TERMS = "variable,string,operator,loop,for loop,list,function,parameter,recursion,sorting,merge sort,memoization"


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
    return terms


@pytest.fixture
def teacher(findable, launch, course):
    teacher = launch(course.teacher)
    run_jobs()
    return teacher
