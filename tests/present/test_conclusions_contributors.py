"""What a contributors report concludes from a planted truth, and from the opposite one."""

import pytest
from conclusions import Example, interval

ABOVE, BELOW = interval(0.02, 0.01, 0.03), interval(-0.02, -0.03, -0.01)
UNCLEAR_ABOVE, UNCLEAR_BELOW = interval(0.01, -0.01, 0.03), interval(-0.01, -0.03, 0.01)
LOWER = "Boosting had a lower (better) negative log-likelihood than"
HIGHER = "Boosting had a higher (worse) negative log-likelihood than"
EVERY = "CART, the random forest, logistic regression {} the multilayer perceptron"


@pytest.fixture
def study():
    return Example("contributors")


@pytest.mark.parametrize(
    ("excess_loss", "ranking", "verdict"),
    [
        (ABOVE, f"{LOWER} {EVERY.format('and')}.", "shows an improvement"),
        (BELOW, f"{HIGHER} {EVERY.format('and')}.", "shows that it does worse than no model"),
        *(
            (
                unclear,
                f"boosting could not be told apart from {EVERY.format('or')}.",
                "does not show an improvement",
            )
            for unclear in (UNCLEAR_ABOVE, UNCLEAR_BELOW)
        ),
    ],
)
def test_boosting_wins_only_where_the_others_clearly_lose_more(
    study, excess_loss, ranking, verdict
):
    study.set("differences", {"metric": "nll"}, **excess_loss)
    prose = study.prose()
    for text in (prose.abstract, prose.body):
        assert ranking in text
        assert sum(words in text for words in (LOWER, HIGHER, "be told apart")) == 1
    assert f"the paired interval {verdict}." in prose.body


def test_each_rival_is_named_on_its_own_side_and_each_score_is_its_models(study):
    sides = {"cart": BELOW, "forest": UNCLEAR_ABOVE, "logit": ABOVE, "mlp": UNCLEAR_BELOW}
    for model, side in sides.items():
        study.set("differences", {"model": model, "metric": "nll"}, **side)
    for model, metric, *values in [
        ("gbdt", "auc", 0.9, 0.85, 0.95),
        ("gbdt", "lift", 3.0, 2.0, 4.0),
        ("gbdt", "nll", 0.2, 0.1, 0.3),
        ("baseline", "nll", 0.6, 0.5, 0.7),
        ("gbdt", "misclassification", 0.05, 0.04, 0.06),
        ("baseline", "misclassification", 0.25, 0.2, 0.3),
    ]:
        study.set("comparison", {"model": model, "metric": metric}, **interval(*values))
    prose = study.prose()
    assert "with an AUC of 0.900 (95% interval 0.850 to 0.950)" in prose.headline
    assert prose.headline in prose.abstract
    assert (
        f"{LOWER} logistic regression. {HIGHER} CART. It could not be told apart from the random "
        "forest or the multilayer perceptron."
    ) in prose.abstract
    assert "AUC of 0.900 (0.850 to 0.950) and a top-decile lift of 3.00 (2.00 to" in prose.body
    assert "NLL is 0.200 (0.100 to 0.300), against 0.600 (0.500 to 0.700) with no" in prose.body
    assert (
        "It misclassifies 5.0% of the test rows, and always naming the commoner class "
        "misclassifies 25.0%."
    ) in prose.body


@pytest.mark.parametrize(
    ("first", "second", "names"),
    [("L", "WT", ("“Light”", "“Weather”")), ("WT", "L", ("“Weather”", "“Light”"))],
)
def test_the_leading_variables_are_those_that_matter_most(study, first, second, names):
    study.put(
        "importance",
        "variable metric estimate conf_low conf_high",
        (second, "gain", 0.7, 0.6, 0.8),
        (first, "gain", 0.2, 0.1, 0.3),
        ("H", "gain", 0.1, 0.0, 0.2),
        (first, "permutation", 0.05, 0.04, 0.06),
        (second, "permutation", 0.02, 0.01, 0.03),
        ("H", "permutation", 0.01, -0.01, 0.03),
    )
    study.frames["interactions"].loc[0, ["variable", "other", "estimate"]] = [first, second, 0.9]
    prose = study.prose()
    assert prose.headline.endswith(f"relying most on {names[0]} and {names[1]}.")
    assert f"{names[1]} has the largest share of the boosted model's split gain, 70" in prose.body
    assert f"above zero, for 2 of the 3 variables: {names[0]} and {names[1]}." in prose.body
    assert f"strongest interaction is that of {names[0]} with {names[1]}, at 0.900" in prose.body


def test_nothing_is_claimed_where_nothing_was_found(study):
    study.set("importance", **interval(0.0, -0.01, 0.01))
    study.set("interactions", estimate=0.0)
    study.set("odds_ratios", {"status": "estimated"}, **interval(1.5, 0.9, 2.5))
    prose = study.prose()
    assert "relying" not in prose.headline
    assert "odds ratio" not in prose.abstract
    assert "gave the outcome away" not in prose.abstract
    assert "furthest from 1" not in prose.body
    assert "The boosted model found no split to make." in prose.body
    assert "No variable clearly raises the test loss" in prose.body
    assert "The model has no interaction between any pair" in prose.body
    assert "No variable was flagged by the screen." in prose.body


@pytest.mark.parametrize(
    ("ratio", "printed", "rho", "printed_rho"),
    [
        ((4.0, 3.0, 5.0), "4.00 (3.00 to 5.00)", (0.6, 0.5, 0.7), "0.600 (0.500 to 0.700)"),
        ((0.25, 0.2, 0.3), "0.25 (0.20 to 0.30)", (-0.6, -0.7, -0.5), "−0.600 (−0.700 to −0.500)"),
    ],
)
def test_the_clearest_association_keeps_its_direction(study, ratio, printed, rho, printed_rho):
    study.set("odds_ratios", {"status": "estimated"}, **interval(1.1, 0.9, 1.3))
    for model, level, values in [
        ("adjusted", "Weekend", ratio),
        ("adjusted", "Truck", (9.0, 1.5, 54.0)),  # larger, but less sure
        ("crude", "Female", (30.0, 20.0, 45.0)),
    ]:
        study.set("odds_ratios", {"model": model, "level": level}, **interval(*values))
    study.set("spearman", {"variable": "WD"}, **interval(*rho))
    study.set("spearman", {"variable": "M"}, **interval(0.9, 0.8, 0.95))  # four unordered levels
    prose = study.prose()
    assert f"was {printed}, for “Weekend” against “Weekday” in “Day of week”." in prose.abstract
    assert (
        f"are: - Day of week, “Weekend” against “Weekday”: {printed}. "
        "- Cargo body type, “Truck” against “Passenger vehicle”: 9.00 (1.50 to 54.00)."
    ) in prose.body
    assert "“Female” against" not in prose.body
    assert f"the largest in size is that of “Day of week”, at {printed_rho}." in prose.body


@pytest.mark.parametrize(
    ("kept", "events", "change", "printed"),
    [
        (False, 200, (0.1, 0.05, 0.15), "0.100 (0.050 to 0.150)"),
        (True, 800, (-0.1, -0.15, -0.05), "−0.100 (−0.150 to −0.050)"),
    ],
)
def test_the_event_its_leaks_and_the_protocols_are_reported_as_found(
    study, kept, events, change, printed
):
    for level, n in (("Hit-and-run", events), ("Stayed", 1000 - events)):
        study.set("outcome", {"level": level}, n=n, share=n / 1000)
    leak = {"reason": "unknown", "outcome_class": "Hit-and-run", "n_unknown": 100}
    leak |= {"rate_unknown": 0.9, "rate_known": 0.05}
    study.set("leakage", {"variable": "A"}, leaks=True, kept=kept, **leak)
    shift = dict(zip(("difference", "difference_low", "difference_high"), change, strict=True))
    study.set("sensitivity", {"protocol": "default", "metric": "auc"}, protocol="unscreened")
    study.set("sensitivity", {"protocol": "unscreened"}, **dict.fromkeys(shift, 0.25))
    study.set("sensitivity", {"protocol": "prepared", "metric": "auc"}, **shift)
    study.set("sensitivity", {"protocol": "prepared", "metric": "nll"}, estimate=0.3)
    study.set("sensitivity", {"protocol": "uncorrected", "metric": "nll"}, estimate=0.7)
    study.frames["protocols"].loc[1] = ["unscreened", 15, 0, 1000, events, 101]
    prose = study.prose()
    assert f"an event in {events // 10}.0% of crashes" in prose.abstract
    assert f"Its event, “Hit-and-run”, is recorded for {events} of them" in prose.body
    assert ("1 variable gave the outcome away and was left out" in prose.abstract) is not kept
    assert ("“Age” is left out of the models" in prose.body) is not kept
    assert ("90.0% of the training rows where it is unknown, and 5.0%" in prose.body) is not kept
    assert ("flagged variables back changes the AUC by 0.250" in prose.body) is not kept
    assert ("but the study file puts it back" in prose.body) is kept
    assert f"SMOTE changes the AUC by {printed}." in prose.body
    assert "NLL is 0.300 when probabilities are corrected back" in prose.body
    assert "and 0.700 when they are not" in prose.body
