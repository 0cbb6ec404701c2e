import numpy as np
import pytest
from sklearn.metrics import log_loss

from benchmarks.practice import rivals
from benchmarks.practice.accuracy import ndcg
from benchmarks.practice.classes import load, splits


@pytest.mark.parametrize("name", ["cpack", "dbe_kt22"])
def test_auto_predicts_success_better_than_rasch(shared, name):
    drawn = list(splits(load(shared / "data/practice" / name), 30))
    ours, rasch = (
        np.mean([log_loss(each.right[each.soon], method(each)) for each in drawn])
        for method in (rivals.ours, rivals.rasch)
    )
    assert ours < rasch - 0.005


def test_auto_doubles_course_order_where_students_choose_freely(shared):
    drawn = list(splits(load(shared / "data/practice/cf_beginners"), 100, draws=3))
    ours, order = (
        np.mean([ndcg(each, method(each, 10)) for each in drawn]) for method in (rivals.our_lists, rivals.course_order)
    )
    assert ours > 2 * order
