"""An exposure with no effect, and a confounder that is often unknown."""

import numpy as np
import pandas as pd
from scipy.special import expit

import crashstats as cs
from simulations.trials import accepts, covers, events

ROWS = 5_000


def _confounded(rng, rows=ROWS):
    drunk = rng.random(rows) < 0.3
    night = events(rng, -1 + 1.5 * drunk)
    severe = events(rng, -1.5 + 1.2 * drunk)
    return pd.DataFrame({"drunk": np.where(drunk, "Yes", "No"), "night": night, "severe": severe})


def _by_treatment(data, name, treatments):
    fits = {one: cs.logit(data, "severe ~ night + drunk", unknown=one) for one in treatments}
    return fits, {
        f"{name}: {label}": covers(fits[one].tidy(), 0, variable="night", level="True")
        for one, label in treatments.items()
    }


def gaps_at_random(rng):
    data = _confounded(rng)
    data["drunk"] = data["drunk"].mask(
        events(rng, -1.2 + 2.4 * (data.severe & data.night) + 0.9 * ~data.severe)
    )
    name = "Gaps that depend on the outcome and exposure"
    labels = {"impute": "imputed", "drop": "complete cases*", "level": "unknown as a level*"}
    fits, held = _by_treatment(data, name, labels)
    fit, effect = fits["impute"], expit(-0.3) - expit(-1.5)
    return held | {
        "Imputed: the confounder's own ratio": covers(fit.tidy(), 1.2, level="Yes"),
        "Imputed: its marginal effect": covers(fit.marginal_effects().tidy(), effect, level="Yes"),
    }


def gaps_in_a_number(rng):
    night = rng.random(1_000) < 0.4
    speed = rng.gamma(9, 5, 1_000) + 8 * night
    severe = events(rng, -3 + 0.04 * speed)
    known = pd.Series(speed).mask(events(rng, -1.5 + 1.5 * (severe & night) + 0.5 * severe))
    data = pd.DataFrame({"night": night, "speed": known, "severe": severe})
    frame = cs.logit(data, "severe", unknown="impute").tidy()
    return {
        "Imputed number: its slope": covers(frame, 0.04, variable="speed"),
        "Imputed number: the exposure that it confounds": covers(frame, 0, level="True"),
    }


def gaps_by_own_value(rng):
    data = _confounded(rng)
    data["drunk"] = data["drunk"].mask(events(rng, -2 + 3.5 * (data.drunk == "Yes")))
    labels = {"drop": "complete cases", "impute": "imputed*"}
    return _by_treatment(data, "Gaps that depend on the missing value", labels)[1]


def gaps_in_several(rng):
    """A survey with a curved number, a factor of four levels and an interaction, all with gaps."""
    rows, cluster = 3_000, rng.integers(60, size=3_000)
    age, shared = rng.uniform(-1, 1, rows), rng.normal(0, 0.5, 60)[cluster]
    road, idle = (
        rng.choice(list("ABCD"), rows, p=[0.4, 0.3, 0.2, 0.1]),
        rng.choice(list("XYZ"), rows),
    )
    wet, night = rng.random(rows) < 0.4, events(rng, shared + 1.5 * age**2 + (road == "C") - 1)
    severe = events(rng, -1.5 + 1.5 * age**2 + 0.8 * (road == "C") + 0.9 * wet * night)
    data = pd.DataFrame(
        {"age": age, "road": road, "idle": idle, "wet": np.where(wet, "Wet", "Dry")}
    )
    data = data.mask(rng.logistic(size=data.shape) < (-1.8 + 0.6 * severe + 0.4 * night)[:, None])
    data = data.assign(night=night, severe=severe, cluster=cluster, weight=rng.uniform(1, 3, rows))
    formula, design = (
        "severe ~ age + I(age^2) + road + idle + wet * night",
        cs.Design("weight", None, "cluster"),
    )
    fit = cs.logit(data, formula, design=design, unknown="impute")
    frame, name = fit.tidy(), "Imputed under a design, four variables"
    return {
        f"{name}: a square": covers(frame, 1.5, variable="I(age^2)"),
        f"{name}: a level": covers(frame, 0.8, level="C"),
        f"{name}: an interaction": covers(frame, 0.9, role="interaction"),
        f"{name}: a null joint test": accepts(fit.joint_tests(), "idle"),
    }


def blanks_that_fill_a_level(rng):
    """The confounder is blank for one of three police forces, or does not apply to one group."""
    held = {}
    for rows in (1_000, 3_000, 20_000):
        data = _confounded(rng, rows).assign(force=rng.choice(list("ABC"), rows))
        data["drunk"] = data["drunk"].mask(data["force"] == "A")
        frame = cs.logit(data, "severe", unknown="auto").tidy()
        name = f"A confounder that one force did not collect, {rows:,} rows"
        held[name] = covers(frame, 0, variable="night", level="True")
    data, walking = _confounded(rng, 20_000), rng.random(20_000) < 0.2
    data["severe"] = data["severe"].mask(walking, events(rng, np.zeros(20_000)))
    data = data.assign(group=walking, drunk=data["drunk"].mask(walking))
    frame = cs.logit(data, "severe", unknown="auto").tidy()
    return held | {
        "One that does not apply to an unnamed group keeps its rows": frame["n"][0] == 20_000
    }
