from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.random import Generator

from marginlab import Indices, Labels, data
from marginlab_grader.authoring import Case, Exercise
from marginlab_reference.evaluation import classify_reviews

exercise = Exercise(
    classify_reviews,
    points=6,
    section="A classifier from raw text",
    allow=["sklearn", "scipy"],
    seconds=60,
    allow_mutation=True,
)
REVIEWS, TRAINING, NEW = 10_000, 3000, 3200
# The share of the points, by accuracy. The last steps are small, so that luck costs little.
STEPS = {0.70: 0.25, 0.80: 0.5, 0.85: 0.6, 0.855: 0.8, 0.86: 1.0}
TOO_GOOD = 0.94  # twice the training reviews give the reference less than 0.90


@exercise.cases
def cases(rng: Generator) -> Iterator[Case]:
    """A key holds row numbers, since the reviews' texts may not be redistributed."""
    (texts, y), first_unseen = data.raw_reviews(range(REVIEWS)), data.TEST_REVIEWS.start
    seen = set(texts[:first_unseen])  # a few reviews occur twice
    unseen = [row for row in range(first_unseen, REVIEWS) if texts[row] not in seen]
    rows = {
        "train_rows": rng.choice(first_unseen, TRAINING, replace=False),
        "new_rows": rng.choice(unseen, NEW, replace=False),
    }
    yield Case("reviews that no lesson trains on", rows, secret=y[rows["new_rows"]])


@exercise.driver
def on_the_texts(classify_reviews: Any, train_rows: Indices, new_rows: Indices) -> Any:
    train_texts, train_y = data.raw_reviews(train_rows)
    labels = classify_reviews(train_texts, train_y, data.raw_reviews(new_rows)[0])
    return labels.to_numpy() if hasattr(labels, "to_numpy") else labels


@exercise.judge
def by_accuracy(got: Any, expected: Labels, case: Case) -> float:
    assert got is not None, "It returned nothing. Does every path end in a `return`?"
    labels = np.asarray(got)
    assert labels.shape == expected.shape, (
        f"It returned the shape {labels.shape}, but there are {len(expected):,} new texts."
    )
    assert np.isin(labels, [-1, 1]).all(), "Each label must be −1 or +1."
    accuracy = np.mean(labels == case.secret)
    if accuracy >= TOO_GOOD:
        raise ValueError(f"{accuracy:.1%} right is more than these training texts can teach")
    # Rounded down, so that an accuracy just below a step is not shown as that step.
    print(f"{np.floor(1000 * accuracy + 1e-9) / 10:.1f}% of the new reviews are right.")
    if above := [step for step in STEPS if step > accuracy]:
        print(f"More points start at {100 * above[0]:g}%.")
    return max((share for step, share in STEPS.items() if step <= accuracy), default=0)


@exercise.mistake("These are the training labels. Which texts should the classifier predict?")
def training_texts_predicted(
    train_texts: list[str], train_y: Labels, new_texts: list[str]
) -> Labels:
    return train_y


@exercise.mistake("Every prediction is +1. Do your features differ from one review to another?")
def always_positive(train_texts: list[str], train_y: Labels, new_texts: list[str]) -> Labels:
    return np.full(len(new_texts), 1)


@exercise.mistake("Every prediction is −1. Are all your features 0, or is your `C` very small?")
def always_negative(train_texts: list[str], train_y: Labels, new_texts: list[str]) -> Labels:
    return np.full(len(new_texts), -1)


@exercise.right_answer
def logistic(train_texts: list[str], train_y: Labels, new_texts: list[str]) -> list[int]:
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.linear_model import LogisticRegression

    features = TfidfVectorizer(ngram_range=(1, 2), min_df=3, sublinear_tf=True)
    model = LogisticRegression(C=30).fit(features.fit_transform(train_texts), train_y)
    return list(model.predict(features.transform(new_texts)))


@exercise.right_answer
def present_or_not(train_texts: list[str], train_y: Labels, new_texts: list[str]) -> Labels:
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.linear_model import RidgeClassifier

    features = TfidfVectorizer(ngram_range=(1, 2), min_df=2, binary=True)
    model = RidgeClassifier().fit(features.fit_transform(train_texts), train_y)
    return np.sign(model.decision_function(features.transform(new_texts)))
