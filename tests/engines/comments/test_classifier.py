import numpy as np

from engines.comments import classifier
from engines.comments.heads import Questions
from engines.comments.records import OUTPUTS
from engines.text.encoder import Encoder


def test_another_encoder_gets_an_output_layer_of_its_own():
    tuned = classifier.load_classifier().encoder
    other = Encoder(tuned.model)
    refitted = classifier._classifier_for(other, None, classifier.WEIGHTS)
    texts = ["the lectures were dull and confusing", "a wonderful course, thank you"]
    logits = refitted.score(texts, Questions.none(2)).logits
    assert not refitted.tuned
    assert np.sign(logits[:, OUTPUTS.index("complaint")]).tolist() == [1, -1]
