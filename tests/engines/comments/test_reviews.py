import pytest

from engines.comments.reviews import WrittenReview, describe_reviews


@pytest.mark.parametrize(
    ("text", "present", "absent"),
    [
        ("The second graph has no units, so I can't read it.", {"problem", "specific"}, {"abusive", "empty"}),
        ("You could open with the interview from page 3.", {"suggestion", "specific"}, {"unfavourable"}),
        ("Nice work, well done!", {"praise"}, {"problem", "suggestion", "specific"}),
        ("第二段的数据没有注明来源，建议补充参考文献。", {"problem", "suggestion", "specific"}, {"abusive"}),
        ("Only a moron would hand in something like this.", {"abusive", "unfavourable"}, {"praise"}),
        ("The whole introduction is copied word for word from Wikipedia.", {"cheating"}, {"abusive"}),
        ("A strong essay, but there is one typo in the last paragraph.", {"praise"}, {"unfavourable"}),
        ("sdfkj sdkfj", {"empty"}, {"problem", "specific"}),
        (" ", {"empty"}, {"problem", "praise"}),
    ],
)
def test_a_review_is_described(text, present, absent):
    (found,) = describe_reviews([WrittenReview(text)])
    assert present <= found.labels
    assert not absent & found.labels


def test_the_criticisms_are_the_critical_sentences():
    text = "I loved the opening. The conclusion does not follow from your data."
    (found,) = describe_reviews([WrittenReview(text)])
    assert [text[each.start : each.end] for each in found.criticisms] == [text[21:]]


def test_a_correction_is_final_and_passes_to_repeats_and_from_examples():
    reviews = [WrittenReview("No comment", {"problem": True}), WrittenReview("no comment."), WrittenReview("Good job")]
    found = describe_reviews(reviews, [WrittenReview("good job!", {"praise": False})])
    assert [each.probabilities["problem"] for each in found[:2]] == [1, 1]
    assert "empty" not in found[1].labels
    assert found[2].probabilities["praise"] == 0
    assert describe_reviews([]) == []
