"""Average marginal effects of a binary logit, on the probability scale."""

import numpy as np
import pandas as pd
from scipy.special import expit

from crashstats.core.design import Floats
from crashstats.core.sample import is_factor
from crashstats.core.terms import Slot
from crashstats.inference.variance import design_columns, standard_errors
from crashstats.inference.wald import wald
from crashstats.models.regression.logit import Regression


def marginal_effects(model: Regression) -> pd.DataFrame:
    """Return the mean change in probability, over the rows and with their weights.

    For a level, every row is moved to it from the reference. For a number, it is the derivative,
    over the rows where the number is known. Errors are by the delta method, with the rows fixed.
    An effect is "unseen" if it needs a cell of an interaction that has no rows.
    """
    slots, effects = [], []
    for name, coding in model.terms.codings.items():
        own = [slot for slot in model.terms.slots if slot.variable == name][: len(coding.slots)]
        if own[0].role == "number":
            own, found = own[:1], [_slope(model, name)]
        else:
            means = [_mean_at(model, slot) for slot in own]
            reference = means[[slot.status for slot in own].index("reference")]
            found = [mean - reference for mean in means]
        own = [
            slot._replace(status="unseen")
            if slot.status == "estimated" and not all(_seen(model, s) for s in _compared(own, slot))
            else slot
            for slot in own
        ]
        slots += own
        effects += [
            effect * (np.nan if slot.status in ("empty", "aliased", "unseen") else 1)
            for slot, effect in zip(own, found, strict=True)
        ]
    estimates, gradients = np.array(effects)[:, 0], np.array(effects)[:, 1:]
    errors = standard_errors(((gradients @ model.covariance) * gradients).sum(axis=1))
    columns = wald(estimates, np.where(errors > 0, errors, np.nan), model.df)
    about = {"outcome": model.tally.sample.classes[1]} | design_columns(model.tally.sample.survey)
    return pd.DataFrame(slots).assign(**columns, **about)


def _compared(own: list[Slot], slot: Slot) -> list[Slot]:
    return [slot, *(other for other in own if other.status == "reference")]


def _seen(model: Regression, slot: Slot) -> bool:
    """Return whether the rows fix a level or a slope at each value of what it interacts with."""
    rows = model.tally.patterns[model.tally.weights.any(axis=1)]
    own = rows[slot.variable]
    at = {"level": own == slot.level, "unknown": own.isna()}.get(slot.role, own.notna())
    for pair in (term for term in model.terms.terms if len(term) == 2 and slot.variable in term):
        other = rows[pair[pair[0] == slot.variable]]
        cell = pd.factorize(other if is_factor(other) else other.isna(), use_na_sentinel=False)[0]
        if set(cell[at]) != set(cell):
            return False
        for number in (column[at] for column in (own, other) if not is_factor(column)):
            if (number.groupby(cell[at]).nunique() == 1).any():
                return False
    return True


def _mean_at(model: Regression, slot: Slot) -> Floats:
    """Return the mean probability with every row at one level, followed by its gradient."""
    frame = model.tally.patterns.copy(deep=False)
    levels = frame[slot.variable].array.categories
    code = -1 if slot.role == "unknown" else levels.get_loc(slot.level)
    frame[slot.variable] = pd.Categorical.from_codes(np.full(len(frame), code), levels)
    matrix, weights = model.terms.matrix(frame), model.tally.weights.sum(axis=1)
    risk = expit(matrix @ model.coefficients[0])
    return np.asarray(np.r_[weights @ risk, (weights * risk * (1 - risk)) @ matrix] / weights.sum())


def _slope(model: Regression, name: str) -> Floats:
    """Return the mean derivative of the probability in a number, followed by its gradient."""
    frame = model.tally.patterns.copy(deep=False)
    known = frame[name].notna().to_numpy()
    weights = model.tally.weights.sum(axis=1) * known
    frame[name] = np.where(known, 1.0, np.nan)
    change = model.terms.matrix(frame)
    frame[name] = np.where(known, 0.0, np.nan)
    change = change - model.terms.matrix(frame)  # exact, as each column is linear in the number
    risk, slope = expit(model.matrix @ model.coefficients[0]), change @ model.coefficients[0]
    density = weights * risk * (1 - risk) / (weights.sum() or np.nan)
    gradient = density @ change + (density * (1 - 2 * risk) * slope) @ model.matrix
    return np.asarray(np.r_[density @ slope, gradient])
