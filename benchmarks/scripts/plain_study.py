"""A `contributors` study's results from the usual calls, on every core, for a table of factors.

It prints the boosted model's test AUC. To finish in a minute or two it cuts corners that crashstats
does not: partial dependence is averaged over 1,000 rows, and there is no leakage screen.
"""

import sys
import warnings
from itertools import combinations

import lightgbm
import numpy as np
import pandas as pd
from imblearn.over_sampling import SMOTE, SMOTEN
from imblearn.under_sampling import RandomUnderSampler
from joblib import Parallel, delayed
from scipy.stats import spearmanr
from sklearn import metrics
from sklearn.calibration import calibration_curve
from sklearn.dummy import DummyClassifier
from sklearn.ensemble import RandomForestClassifier
from sklearn.inspection import partial_dependence, permutation_importance
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, train_test_split
from sklearn.neural_network import MLPClassifier
from sklearn.tree import DecisionTreeClassifier
from statsmodels.formula.api import logit
from tableone import TableOne

warnings.simplefilter("ignore")
data = pd.read_csv(sys.argv[1], dtype="category").astype({"y": int})
names = list(data.columns.drop("y"))
columns = list(range(len(names)))
codes = data[names].apply(lambda column: column.cat.codes).to_numpy(float)
indicators = pd.get_dummies(data[names], drop_first=True).to_numpy(float)
y = data["y"].to_numpy()
train, test = train_test_split(np.arange(len(y)), test_size=0.4, stratify=y, random_state=1)
everywhere = Parallel(-1)
results = {}

results["descriptives"] = TableOne(data, names, categorical=names, groupby="y", pval=True)
results["spearman"] = spearmanr(codes, y)
models = [*names, " + ".join(names)]
results["odds_ratios"] = [
    logit(f"y ~ {terms}", data).fit(disp=False).conf_int() for terms in models
]

BOOSTING = {
    "objective": "binary",
    "num_leaves": 6,
    "feature_fraction_bynode": 8 / len(names),
    "subsample": 0.6,
    "subsample_freq": 1,
    "min_child_samples": 10,
    "reg_lambda": 1,
    "verbosity": -1,
}
rows = lightgbm.Dataset(codes[train], y[train], categorical_feature=columns)
losses = lightgbm.cv(BOOSTING, rows, 2000, callbacks=[lightgbm.early_stopping(40, verbose=False)])
trees = len(losses["valid binary_logloss-mean"])


def boosted(x, outcome):
    model = lightgbm.LGBMClassifier(n_estimators=trees, n_jobs=-1, **BOOSTING)
    return model.fit(x, outcome, categorical_feature=columns)


def dependence(model, features):
    values = {feature: np.unique(codes[:, feature]) for feature in features}
    keys = {"custom_values": values, "response_method": "decision_function"}
    return partial_dependence(model, codes[train[:1000]], features, **keys)["average"][0]


def resampled_scores(probability):
    rng, truth, draws = np.random.default_rng(1), y[test], []
    nll = -np.log(np.where(truth, probability, 1 - probability).clip(1e-15))
    by_row = [nll, (truth - probability) ** 2, truth != (probability > 0.5)]
    for _ in range(1000):
        drawn = rng.integers(len(test), size=len(test))
        outcome, score = truth[drawn], probability[drawn]
        lift = outcome[np.argpartition(-score, len(test) // 10)[: len(test) // 10]].mean()
        means = [loss[drawn].mean() for loss in by_row]
        draws.append([metrics.roc_auc_score(outcome, score), lift / outcome.mean(), *means])
    return np.array(draws)


gbdt = boosted(codes[train], y[train])
cart = DecisionTreeClassifier(max_depth=6, min_samples_leaf=20, class_weight="balanced")
pruning = {"ccp_alpha": [0, 1e-4, 3e-4, 1e-3, 3e-3]}
rivals = [
    GridSearchCV(cart, pruning, scoring="balanced_accuracy", cv=10, n_jobs=-1),
    RandomForestClassifier(min_samples_leaf=35, n_jobs=-1),
    LogisticRegression(C=100, solver="newton-cholesky"),
    MLPClassifier((5,), "logistic", solver="lbfgs", alpha=1),
    DummyClassifier(),
]
predicted = [gbdt.predict_proba(codes[test])[:, 1]]
for rival in rivals:
    predicted.append(rival.fit(indicators[train], y[train]).predict_proba(indicators[test])[:, 1])
curves = (metrics.roc_curve, metrics.precision_recall_curve, calibration_curve)
results["curves"] = [curve(y[test], p) for curve in curves for p in predicted]

# The paper's protocol, with and without the correction back to the true rate. SMOTEN holds every
# distance between the events, so it sees only those rows.
events, odds = y[train].sum(), y[train].mean() / (1 - y[train].mean())
thinned = RandomUnderSampler(sampling_strategy={0: 2 * events}).fit_resample(codes[train], y[train])
raw = boosted(*SMOTEN().fit_resample(*thinned)).predict_proba(codes[test])[:, 1]
predicted += [raw, raw * odds / (raw * odds + 1 - raw)]
plain = lightgbm.LGBMClassifier(n_estimators=trees, **BOOSTING)
predicted.append(plain.fit(*SMOTE().fit_resample(*thinned)).predict_proba(codes[test])[:, 1])

draws = everywhere(delayed(resampled_scores)(p) for p in predicted)
results["scores"] = np.quantile([*draws, *(d - draws[0] for d in draws)], [0.025, 0.975], axis=1)
results["permutation"] = permutation_importance(gbdt, codes[test], y[test], scoring="neg_log_loss")
asked = [*combinations(columns, 1), *combinations(columns, 2)]
results["dependence"] = [dependence(gbdt, list(features)) for features in asked]
print(metrics.roc_auc_score(y[test], predicted[0]))
