from types import SimpleNamespace

import numpy as np

from engines.comments.corpus import corpus_of
from engines.comments.corrections import corrected_logits
from engines.comments.engine import triage
from engines.comments.ngrams import HASH_BITS
from engines.comments.records import LABELS, OUTPUTS, Comment, Survey


def test_clicking_only_on_mistakes_does_not_flag_everything_else():
    """The teacher corrects 30 of 600 comments, all from no to yes, and nothing sets those 30 apart."""
    comments = [Comment(f"comment {row}", labels={"junk": True} if row % 20 == 7 else {}) for row in range(600)]
    corpus, column = corpus_of(Survey(comments)), LABELS.index("junk")
    scored = SimpleNamespace(
        vectors=np.zeros((600, 2), np.float32), logits=np.full((600, len(OUTPUTS)), -1.5, np.float32)
    )
    classifier = SimpleNamespace(idf=np.ones(2**HASH_BITS, np.float32))
    logits = corrected_logits(classifier, scored, corpus, corpus.labels)
    assert (logits[:, column] > 0).mean() < 0.1


def test_a_correction_changes_similar_answers_and_leaves_the_rest():
    similar = [
        "The fire door in the lab is stuck",
        "The lab's fire door will not open",
        "Fire door of the lab is jammed",
    ]
    others = ["The lectures are too fast", "I liked the seminars", "The lab sheets have mistakes"]
    comments = [Comment(text) for text in (*similar, *others)]
    before = ["urgent" in each.labels for each in triage(Survey(comments)).results]
    marked = [Comment(text, labels={"urgent": not before[2]}) for text in similar[:2]]
    after = ["urgent" in each.labels for each in triage(Survey([*marked, *comments[2:]])).results]
    assert after[2:] == [not before[2], *before[3:]]
