from random import Random

from engines.practice.rounds import Candidate, Estimate, Result, Why, choose, shortlist

NEEDS = {"trees": ["pointers"]}


def new(question, topic, easiness=0.8, priority=1.0):
    return Candidate(question, Why.NEW, priority, easiness, (topic,))


def test_misses_lead_to_easier_questions_and_successes_to_harder_ones():
    levels = [new(number, "trees", easiness) for number, easiness in enumerate((-0.2, 0.8, 2.4))]
    chosen = []
    for scores in ((1, 1, 1, 1, 1, 1), (), (0, 0, 0)):
        estimate = Estimate()
        for score in scores:
            estimate = estimate.after(new(9, "trees"), score)
        chosen.append(choose(levels, [], estimate, {}, 0.7).question)
    assert chosen == [0, 1, 2]


def test_a_success_moves_on_a_miss_stays_and_a_second_miss_goes_back_to_a_prerequisite():
    candidates = [new(1, "trees"), new(2, "sorting", priority=1.1), new(3, "pointers")]
    hit, miss = (Result(new(9, "trees"), right) for right in (True, False))
    chosen = [choose(candidates, results, Estimate(), NEEDS, 0.7) for results in ([hit], [miss], [miss, miss])]
    assert [(each.question, each.why) for each in chosen] == [(2, Why.NEW), (1, Why.FOLLOW_UP), (3, Why.GROUNDWORK)]


def test_a_short_list_of_a_large_bank_has_the_urgent_questions_and_their_prerequisites():
    missed = Candidate(0, Why.MISSED, 2.5, 0, ("trees",))
    known = Candidate(1, Why.KNOWN, 9, 0, ("trees",))
    bank = [missed, known, new(2, "pointers", priority=0), *(new(n, f"topic {n % 50}") for n in range(3, 5000))]
    listed = shortlist(bank, NEEDS, Random(0))
    assert listed[0] == missed
    assert bank[2] in listed
    assert known not in listed
    assert len(listed) <= 80
    assert shortlist([known], NEEDS, Random(0)) == [known]
