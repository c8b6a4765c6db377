import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics

from crashstats.scores import confusion

# Moreno-Sanfélix et al. (2026), Table 6: accuracy, recall, precision, specificity and F1 of
# categories A to E, and the cases, true positives and false positives that those figures imply.
BEFORE = (
    [[93, 8, 13, 7, 7], [82, 6, 2, 1, 2], [6, 14, 4, 4, 7]],
    [
        [0.8672, 0.8817, 0.9318, 0.8286, 0.9061],
        [0.8750, 0.7500, 0.3000, 0.8833, 0.4286],
        [0.8828, 0.1538, 0.3333, 0.9652, 0.2105],
        [0.9219, 0.1429, 0.2000, 0.9669, 0.1667],
        [0.9062, 0.2857, 0.2222, 0.9421, 0.2500],
    ],
)
AFTER = (
    [[83, 14, 7, 14, 10], [82, 11, 3, 11, 7], [1, 5, 0, 6, 2]],
    [
        [0.9844, 0.9880, 0.9880, 0.9778, 0.9880],
        [0.9375, 0.7857, 0.6875, 0.9561, 0.7333],
        [0.9688, 0.7286, 1.0000, 1.0000, 0.6000],
        [0.9297, 0.7857, 0.6471, 0.9474, 0.7097],
        [0.9609, 0.7000, 0.7778, 0.9831, 0.7368],
    ],
)


@pytest.mark.parametrize(("table", "misprints"), [(BEFORE, []), (AFTER, [[2, 1]])])
def test_the_published_class_scores_return_bar_one_misprint(table, misprints):
    cases, hits, false = np.array(table[0], float)
    ours = np.column_stack(list(confusion.outcome_scores(hits, false, cases, 128).values()))
    assert np.argwhere(abs(ours - table[1]) > 0.000051).tolist() == misprints


def test_the_published_overall_scores_return_bar_the_one_that_the_misprint_enters():
    cases, hits, false = np.array(AFTER[0], float)
    scores = confusion.margin_scores(hits, cases, hits + false)
    assert {name: round(float(value), 4) for name, value in scores.items()} == {
        "accuracy": 0.8906,
        "balanced_accuracy": 0.7376,
        "macro_f1": 0.7536,
        "kappa": 0.7991,
    }


@pytest.mark.filterwarnings("ignore")
@given(st.integers(0, 10_000), st.integers(2, 5))
def test_weighted_scores_agree_with_scikit_learn(seed, classes):
    rng = np.random.default_rng(seed)
    (truth, predicted), weights = rng.integers(classes, size=(2, 14)), rng.random(14)
    matrix = confusion.confusion_matrix(truth, predicted, classes, weights)
    given_ = {"y_true": truth, "y_pred": predicted, "sample_weight": weights}
    assert confusion.overall_scores(matrix) == pytest.approx(
        {
            "accuracy": metrics.accuracy_score(**given_),
            "balanced_accuracy": metrics.balanced_accuracy_score(**given_),
            "macro_f1": metrics.f1_score(**given_, average="macro"),
            "kappa": metrics.cohen_kappa_score(truth, predicted, sample_weight=weights),
        }
    )
    theirs = metrics.precision_recall_fscore_support(
        **given_, beta=2, labels=range(classes), zero_division=np.nan
    )
    ours = confusion.class_scores(matrix, beta=2)
    np.testing.assert_allclose([ours["precision"], ours["recall"], ours["f_score"]], theirs[:3])


def test_a_stack_of_resamples_scores_as_each_does_alone():
    rng = np.random.default_rng(0)
    (truth, predicted), weights = rng.integers(3, size=(2, 40)), rng.poisson(1.0, (6, 40))
    stack = np.array([confusion.confusion_matrix(truth, predicted, 3, row) for row in weights])
    for index, row in enumerate(weights):
        alone = confusion.confusion_matrix(truth, predicted, 3, row)
        for scores in (confusion.overall_scores, confusion.class_scores):
            for name, value in scores(alone).items():
                np.testing.assert_allclose(scores(stack)[name][index], value)


def test_rounding_noise_does_not_break_a_tie():
    assert confusion.most_likely(np.array([[0.5 - 1e-14, 0.5 + 1e-14]])).tolist() == [0]
