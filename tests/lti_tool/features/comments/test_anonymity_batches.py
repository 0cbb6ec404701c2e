from collections import Counter

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from engines.comments.records import MAX_CHARACTERS
from lti_tool.features.comments.anonymity import StoredAnswerText, answers_to_store
from lti_tool.lms.surveys import Response


@pytest.fixture(autouse=True)
def secret(monkeypatch):
    monkeypatch.setattr("lti_tool.features.comments.anonymity.permanent_key", str.encode)


def said(*texts):
    return [Response({"q": text}) for text in texts]


def known(entries):
    return [StoredAnswerText(each.response, each.question, each.text) for each in entries]


RESPONSES = st.dictionaries(st.sampled_from("pq"), st.sampled_from(["a", "b", "c"]), min_size=1).map(Response)


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.lists(RESPONSES, max_size=7), max_size=6), st.randoms())
def test_responses_come_in_five_at_a_time_and_stay_however_alike_they_are(arrivals, random):
    responses, stored = [], []
    for arrived in arrivals:
        responses += arrived
        random.shuffle(responses)
        entries, waiting = answers_to_store(1, responses, known(stored), in_batches=True)
        assert (len({each.response for each in entries}), waiting) == (len(responses) // 5 * 5, len(responses) % 5)
        assert {each.id for each in stored} <= {each.id for each in entries}
        stored = entries


def test_what_is_stored_does_not_depend_on_the_order_of_arrival():
    responses = [Response({"p": "same", "q": str(number)}) for number in range(6)]
    assert answers_to_store(1, responses) == answers_to_store(1, responses[::-1])


def test_keys_differ_between_surveys_and_installations(monkeypatch):
    keys = {answers_to_store(1, said("a"))[0][0].id, answers_to_store(2, said("a"))[0][0].id}
    monkeypatch.setattr("lti_tool.features.comments.anonymity.permanent_key", lambda purpose: b"another")
    assert len(keys | {answers_to_store(1, said("a"))[0][0].id}) == 3


def test_any_response_may_be_the_one_that_waits():
    held = Counter()
    for _ in range(200):
        held.update(set("abcdef") - {each.text for each in answers_to_store(1, said(*"abcdef"), in_batches=True)[0]})
    assert set(held) == set("abcdef")


def test_blank_responses_do_not_fill_a_batch():
    assert answers_to_store(1, said("the only one", "", " ", "\n", ""), in_batches=True) == ([], 1)


def test_deleting_a_question_does_not_send_the_other_answers_back_to_wait():
    stored, _ = answers_to_store(1, [*said(*"abcd"), Response({"q": "e", "gone": "f"})], in_batches=True)
    entries, waiting = answers_to_store(1, said(*"abcdeg"), known(stored), in_batches=True)
    assert ({each.id for each in entries}, waiting) == ({each.id for each in stored if each.text != "f"}, 1)


def test_a_replaced_response_waits_like_a_new_one():
    stored, _ = answers_to_store(1, said(*"abcde"), in_batches=True)
    entries, waiting = answers_to_store(1, said(*"abcdz"), known(stored), in_batches=True)
    assert (sorted(each.text for each in entries), waiting) == (list("abcd"), 1)


def test_text_is_made_fit_for_the_database_and_the_engine():
    entries, _ = answers_to_store(1, said(" a\0b\r\nc ", "x" * (MAX_CHARACTERS + 1)))
    assert sorted(each.text for each in entries) == ["ab\nc", "x" * (MAX_CHARACTERS - 1) + "…"]
