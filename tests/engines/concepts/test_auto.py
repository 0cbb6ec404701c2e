import numpy as np
import pytest
from scipy.special import logit
from sklearn.metrics import roc_auc_score

from engines.common.comparison import HeldOut
from engines.concepts import auto, engine
from engines.concepts.answers import AnswerArrays
from engines.concepts.calibration import calibrated
from engines.concepts.comparison import auc, verdict_on
from engines.concepts.gaussian_process import Posterior
from engines.concepts.records import Concept, PairAnswer, Verdict
from engines.concepts.rules import apply_rules
from engines.errors import TooFewLabels
from support.textbooks import made_up_course, probabilities

DOCUMENTS, CONCEPTS, ANSWERS = made_up_course(30)
TEST = ANSWERS[-250:]


@pytest.fixture(scope="module")
def course():
    return engine.analyse_course(DOCUMENTS, CONCEPTS)


def score(course, answers, **options):
    probability = probabilities(course, [(each.prerequisite, each.concept) for each in TEST], answers, **options)
    return auc(np.array([each.needed for each in TEST]), probability)


def test_answers_overturn_a_misleading_prior(course):
    none, some, many = (score(course, ANSWERS[:count]) for count in (0, 250, 600))
    assert none < 0.5 < 0.7 < some < 0.97 < many


def test_answers_beyond_the_gaussian_process_s_limit_still_count(course, monkeypatch):
    monkeypatch.setattr(auto, "_MAX_GP_ANSWERS", 100)
    assert score(course, ANSWERS[:600]) > 0.97


def test_a_chain_of_yeses_implies_its_ends(course):
    a, b, c = (concept.name for concept in CONCEPTS[:3])
    forward, backward = probabilities(course, [(a, c), (c, a)], [PairAnswer(a, b, True), PairAnswer(b, c, True)])
    assert forward > 0.9 > 0.1 > backward


def test_an_imported_map_does_not_make_every_pair_a_yes(course):
    noes = [(each.prerequisite, each.concept) for each in ANSWERS if not each.needed]
    assert (probabilities(course, noes, [each for each in ANSWERS if each.needed]) > 0.5).mean() < 0.4


def test_probabilities_are_lowered_unless_the_answers_have_done_so_or_imply_the_pair():
    even, chain = np.zeros((4, 4)), AnswerArrays(np.array([0, 1]), np.array([1, 2]), np.ones(2, bool))
    assert [calibrated(even + moved, even, chain)[0, 3] for moved in (1, 0, -0.5, -3)] == pytest.approx(
        [0.281, 0.281, 0.281, 0.047], abs=0.001
    )
    assert calibrated(even, even, chain)[0, 2] == 0.5


def test_a_concept_with_no_answers_is_not_taken_for_a_no(course):
    name = CONCEPTS[1].name
    others = [each for each in ANSWERS if name not in (each.prerequisite, each.concept)]
    log_odds, posterior = auto.fit(course, AnswerArrays.of(others, course.index))
    assert np.allclose(log_odds[course.index[name]], posterior.log_odds()[course.index[name]])


@pytest.mark.parametrize("count", [60, 700])
def test_the_log_odds_are_the_posterior_s_mode(course, count):
    answers = AnswerArrays.of(ANSWERS[:count], course.index)
    pairs = answers.before, answers.after
    odds, covariance = Posterior(course, answers).log_odds()[pairs], Posterior(course, answers[:0]).covariance(pairs)
    mode = course.prior_log_odds[pairs].astype(float)
    for _ in range(40):
        probability = 1 / (1 + np.exp(-mode))
        pull = course.prior_log_odds[pairs] + covariance @ (answers.needed - probability) - mode
        mode += 0.5 * np.linalg.solve(np.eye(count) + covariance * probability * (1 - probability), pull)
    assert odds == pytest.approx(mode, abs=0.2)


def test_leave_one_out_agrees_with_fitting_without_the_answer(course):
    answers = AnswerArrays.of(ANSWERS[:40], course.index)
    pairs = list(zip(answers.before, answers.after, strict=True))
    refitted = [Posterior(course, answers[np.arange(40) != n]).log_odds()[pair] for n, pair in enumerate(pairs)]
    assert np.abs(Posterior(course, answers).leave_one_out() - refitted).mean() < 0.1


def test_a_rule_that_holds_in_this_course_is_fitted(course):
    """Each pair goes one way, at random, so only the answer on its reverse predicts it. That rule starts at 0."""
    flat = np.zeros((len(CONCEPTS), len(CONCEPTS)), np.float32)
    before, after = np.nonzero(~np.eye(len(flat), dtype=bool))
    draws = np.random.default_rng(0).random(flat.shape)
    pairs = AnswerArrays(before, after, (draws > draws.T)[before, after])
    is_held = (before < after) & ((before + after) % 4 == 0)
    known, test = pairs[~is_held].shuffled(), pairs[is_held]
    by_default, fitted = (
        auc(test.needed, apply_rules(course, known, flat, leave_one_out)[test.before, test.after])
        for leave_one_out in (None, np.zeros(len(known)))
    )
    assert by_default < 0.7 < 0.95 < fitted


def test_an_answer_carries_over_to_a_similar_concept():
    others = [concept.name for concept in CONCEPTS[:12]]
    analysis = engine.analyse_course([], [Concept(name) for name in ("fuel", "car", "automobile", *others)])
    pairs = [("fuel", name) for name in ("automobile", *others)]
    before, after = (
        logit(probabilities(analysis, pairs, answers)) for answers in ([], [PairAnswer("fuel", "car", True)])
    )
    similar, *unrelated = after - before
    assert similar > 1.4 * np.mean(unrelated)


def test_auc_counts_ties_as_half():
    random = np.random.default_rng(0)
    needed, scores = random.random(200) < 0.3, random.integers(5, size=200)
    assert auc(needed, scores) == pytest.approx(roc_auc_score(needed, scores))


def test_hypercprl_is_adopted_only_if_it_clearly_helps():
    random = np.random.default_rng(0)
    needed = random.random(400) < 0.3
    weak, strong = (gap * needed + random.normal(size=400) for gap in (0.3, 2))
    assert verdict_on(needed, HeldOut(weak, strong), random).hypercprl_share == 1
    assert verdict_on(needed, HeldOut(strong, weak), random).hypercprl_share == 0


def test_a_gain_that_could_be_chance_is_not_adopted():
    rng = np.random.default_rng(0)
    needed = rng.random(100) < 0.3
    scores = needed + rng.normal(size=100)
    verdict = verdict_on(needed, HeldOut(scores, scores + 0.05 * needed + 0.3 * rng.normal(size=100)), rng)
    assert verdict.blend_auc > verdict.auto_auc
    assert verdict.hypercprl_share == 0


def test_too_few_answers_are_said(course):
    with pytest.raises(TooFewLabels, match="at least 40 answered pairs, and has 5"):
        engine.draw_map(course, ANSWERS[:5], "hypercprl")
    with pytest.raises(TooFewLabels, match="at least 10 pairs answered no, and has 0"):
        engine.compare(course, [each for each in ANSWERS if each.needed])
    assert engine.draw_map(course, verdict=Verdict(100, 0.5, 0.9, 0.9, 1)) == engine.draw_map(course)
