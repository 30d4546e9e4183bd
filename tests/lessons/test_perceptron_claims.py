"""What the prose of lesson 1 says of its data and figures."""

import numpy as np
import pytest

from marginlab import data
from marginlab_reference.perceptron import (
    count_mistakes,
    predict,
    train_averaged_perceptron,
    train_perceptron,
)

pytestmark = pytest.mark.slow


def test_neither_bill_measurement_alone_splits_the_species():
    birds = data.penguins()
    adelie, gentoo = birds.X[birds.y < 0], birds.X[birds.y > 0]
    assert adelie[:, 0].max() > gentoo[:, 0].min()
    assert gentoo[:, 1].max() > adelie[:, 1].min()


def test_averaged_weights_settle_while_the_last_ones_jump():
    birds = data.penguins("Chinstrap").shuffled(seed=5)
    X, y, epochs = birds.X, birds.y, range(6, 26)
    last = [count_mistakes(*train_perceptron(X, y, e)[:2], X, y) for e in epochs]
    mean = [count_mistakes(*train_averaged_perceptron(X, y, e), X, y) for e in epochs]
    assert max(mean) <= 6 < min(last)
    assert np.ptp(mean) <= 1
    assert np.ptp(last) > 10


def test_the_reviews_and_their_telling_words():
    train, held_out = data.reviews()
    assert (train.X.shape, held_out.X.shape) == ((8000, 2000), (2000, 2000))
    assert abs(np.mean(held_out.y > 0) - 0.5) < 0.01
    w, b = train_averaged_perceptron(train.X, train.y, 3)
    assert round(np.mean(predict(w, b, held_out.X) == held_out.y), 2) == 0.85
    words = [train.features[j] for j in np.argsort(w)]
    assert "worst" in words[:12]
    assert "excellent" in words[-12:]
