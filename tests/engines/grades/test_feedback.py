import pytest

from engines.grades.feedback import Label, labels_of, pasted, predictions

OUTPUTS = ("problem", "suggestion", "praise", "specific", "unfavourable", "abusive", "cheating", "empty")


def labels(percent=None, corrections=None, **chances):
    return labels_of(predictions(dict.fromkeys(OUTPUTS, 0.0) | chances), False, percent, corrections)


@pytest.mark.parametrize(
    ("percent", "chances", "plain"),
    [
        (100, {"problem": 1, "unfavourable": 0.95}, True),
        (10, {"praise": 0.95}, True),
        (100, {"problem": 1, "unfavourable": 0.6}, False),
        (75, {"problem": 1, "unfavourable": 1}, False),
        (10, {"praise": 1, "suggestion": 0.4}, False),
        (10, {"praise": 1, "cheating": 1}, False),
        (None, {"praise": 1}, False),
    ],
)
def test_words_are_set_against_the_score_only_when_it_is_plain(percent, chances, plain):
    assert (Label.MISMATCH in labels(percent, **chances)) == plain


def test_the_models_doubt_does_not_make_a_review_generic():
    assert labels(praise=1) == {Label.GENERIC}
    assert labels(praise=1, specific=0.35) == set()


def test_a_correction_is_final():
    assert labels(corrections={"specific": True}, empty=1) == {Label.SPECIFIC}
    assert labels(corrections={"abusive": False}, abusive=1, problem=1) == {Label.PROBLEM}


def test_pasted_text_is_found_despite_small_changes():
    stock = (
        "Good work, {}. The structure is clear and the examples are well chosen, but you could add some more detail."
    )
    own = "The structure is clear, but the second example never reaches its base case."
    assert pasted([stock.format("Ana"), own, stock.format("Bo").upper()]) == [True, False, True]
    assert pasted(
        ["结构清晰，内容完整，继续加油。", "结构清晰、内容完整，继续加油！", "结构清晰，但是第二个例子缺少出口。"]
    ) == [True, True, False]
    assert pasted(["Well done", "Well done", "", ""]) == [False] * 4
