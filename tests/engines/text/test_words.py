import pytest
from hypothesis import given
from hypothesis import strategies as st

from engines.text.words import join, spans, words


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Don’t skip C++, C# or 3.5!", ["don't", "skip", "c++", "c#", "or", "3.5"]),
        ("二叉树和BP神经网络", ["二叉树", "和", "bp", "神经网络"]),
        ("อาจารย์สอนเร็ว", ["อาจารย์", "สอน", "เร็ว"]),
        ("授業が速い", ["授業", "が", "速い"]),
        ("Giảng viên, हिन्दी", ["giảng", "viên", "हिन्दी"]),
        ("😀 ❤️ ...", []),
    ],
)
def test_words(text, expected):
    assert words(text) == expected


def test_words_are_joined_as_their_script_would():
    assert join(["神经", "网络"]) == "神经网络"
    assert join(["neural", "network"]) == "neural network"


@given(st.text("ab 1.'+#树神经𠀀がสอน😀\n"))
def test_spans_are_in_order_and_lose_no_letter(text):
    found = spans(text)
    edges = [edge for span in found for edge in span]
    assert edges == sorted(edges)
    assert [each for start, end in found for each in text[start:end] if each.isalnum()] == list(
        filter(str.isalnum, text)
    )
