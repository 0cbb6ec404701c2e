import itertools
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest
import torch

from benchmarks.comments.accuracy import after_corrections, f1
from benchmarks.comments.datasets import comments_of, unlabelled
from engines.comments import methods
from engines.comments.corpus import corpus_of
from engines.comments.engine import compare, triage
from engines.comments.records import Comment, Survey, Trial, Verdict
from engines.comments.respondent_graph import graph_of
from engines.errors import TooFewLabels, UserError

THINGS = ["lab", "quiz", "book", "room", "talk", "exam", "essay", "video", "tutor", "forum"]


def walrus_examples(label, endings=("today", "again")):
    """A rule that no shipped weights know: anything about a walrus gets the label."""
    return [
        Comment(f"{animal} {thing} {ending}", labels={label: animal == "walrus"})
        for animal, thing, ending in itertools.product(("walrus", "good"), THINGS, endings)
    ]


UNLABELLED = [Comment("walrus seminar today"), Comment("good seminar today")]


@pytest.mark.parametrize(("method", "label"), [("bert-gcn", "junk"), ("textcnn-fdc", "negative")])
def test_a_published_method_learns_and_its_predictions_can_be_reused(method, label, monkeypatch):
    monkeypatch.setattr("engines.comments.textcnn._MIN_STEPS", 20)
    survey = Survey(UNLABELLED, walrus_examples(label))
    result = triage(survey, method)
    assert [label in each.labels for each in result.results] == [True, False]
    assert triage(survey, method) == result
    monkeypatch.delattr(methods, "predict")
    assert triage(survey, method, predictions=result.predictions) == result


@pytest.mark.parametrize(("method", "label"), [("bert-gcn", "junk"), ("textcnn-fdc", "negative")])
def test_two_runs_at_once_equal_a_run_alone(method, label, monkeypatch):
    monkeypatch.setattr("engines.comments.textcnn._MIN_STEPS", 8)
    survey, global_state = Survey(UNLABELLED, walrus_examples(label)), torch.get_rng_state()
    alone = triage(survey, method)
    with ThreadPoolExecutor(2) as pool:
        assert list(pool.map(lambda _: triage(survey, method), range(2))) == [alone, alone]
    assert torch.equal(torch.get_rng_state(), global_state)


def test_too_few_labels_are_counted():
    with pytest.raises(TooFewLabels, match=r"at least 10 .* for junk, and has 3"):
        triage(Survey(UNLABELLED, walrus_examples("junk")[17:]), "bert-gcn")
    with pytest.raises(TooFewLabels, match="at least 30"):
        compare(Survey(UNLABELLED, walrus_examples("junk")))
    with pytest.raises(UserError, match="Choose from auto"):
        triage(Survey(UNLABELLED), "magic")


def test_auto_learns_from_labels():
    before, after = (
        triage(Survey(UNLABELLED, each)).results[0].probabilities["urgent"] for each in ([], walrus_examples("urgent"))
    )
    assert after > 5 * before


def test_auto_adopts_a_method_only_when_it_helps(monkeypatch):
    labelled = walrus_examples("negative", ("today", "again", "here"))
    survey = Survey(UNLABELLED, [replace(each, text=f"lovely {each.text}") for each in labelled])

    def perfect(method, words, train_rows, test_rows, progress):
        assert not set(train_rows) & set(test_rows)
        return np.array(["walrus" in words.corpus.comments[row].text for row in test_rows], float)

    monkeypatch.setattr(methods, "predict", perfect)
    # Otherwise auto learns the rule by itself, and nothing can beat it.
    monkeypatch.setattr("engines.comments.comparison.corrected_logits", lambda _, scored, *rest: scored.logits)
    verdict = compare(survey)
    assert [(trial.method, trial.method_f1, trial.share > 0) for trial in verdict.trials] == [("textcnn-fdc", 1, True)]
    assert "negative" in triage(survey, verdict=verdict).results[0].labels
    monkeypatch.setattr(methods, "predict", lambda *given: 1 - perfect(*given))
    assert compare(survey).trials[0].share == 0


def test_a_verdict_is_set_aside_when_its_labels_are_gone():
    verdict = Verdict((Trial("bert-gcn", 100, 0.8, 0.9, 0.9, share=1),))
    assert triage(Survey(UNLABELLED), verdict=verdict) == triage(Survey(UNLABELLED))


def test_respondents_are_described_by_their_own_response():
    answers = [("same", "a", "blah"), ("same", "b", "blah"), ("varied", "a", "nice"), ("varied", "b", "slow")]
    comments = [Comment(text, who, question) for who, question, text in answers] + [Comment("one"), Comment("two")]
    graph = graph_of(corpus_of(Survey(comments, respondents={"same": [1.0], "varied": [3.0]})))
    assert graph.respondent_of.tolist() == [0, 0, 1, 1, 2, 3]
    assert graph.respondents[:, 1].argmax() == 0
    assert graph.respondents[:, -1] == pytest.approx([-1, 1, 0, 0], abs=1e-4)


def test_real_reviews_are_labelled_well_and_clicking_only_on_mistakes_does_no_harm(shared):
    reviews = comments_of(shared / "data" / "comments" / "edurabsa", "train")[:200]
    found = triage(Survey(unlabelled(reviews))).results
    assert f1(reviews, found, "negative") > 0.75
    assert f1(reviews, found, "complaint") > 0.8
    assert after_corrections(reviews, found, "negative") > -0.015
    labelled = [replace(each, labels={}) if row % 8 else each for row, each in enumerate(reviews)]
    assert (
        f1(reviews[1::2], triage(Survey(labelled)).results[1::2], "negative")
        > f1(reviews[1::2], found[1::2], "negative") - 0.015
    )
