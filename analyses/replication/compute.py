"""The frames of the replication study."""

from collections.abc import Mapping

import pandas as pd

from crashstats.core.sample import Sample
from crashstats.core.stacking import stacked
from crashstats.errors import StudyError, listed
from crashstats.models.training.leakage import screen
from crashstats.results.frame import Frame

from . import (
    extract,
    hit_and_run,
    labels,
    responsibility,
    severity,
    simulation,
)
from .accident_file import AccidentFile
from .claims import claim_frame, tally
from .schema import INPUTS, Settings


def checks(inputs: Mapping[str, pd.DataFrame], seed: int, **keys: object) -> dict[str, Frame]:
    """Return each paper's printed numbers beside ours, and the evidence on where they differ."""
    settings = Settings.given({**keys, "seed": seed}, "checks")
    if missing := [name for name in INPUTS if name not in inputs]:
        raise StudyError(f"a replication also needs these inputs: {listed(missing)}")
    rebuilt = hit_and_run.rebuilt_sample(inputs["rebuilt"])
    return {
        **_checks(rebuilt, AccidentFile.of(inputs["crss2021"], settings.recovered)),
        **_evidence(settings, rebuilt, inputs),
        "relabelling": Frame(
            simulation.relabelling(settings.simulations, settings.seed),
            "Simulated cases: test accuracy against recorded and against rewritten labels.",
        ),
    }


def _checks(rebuilt: Sample, accidents: AccidentFile) -> dict[str, Frame]:
    levels, counts = accidents.levels(), responsibility.class_counts()
    overall, ratios = responsibility.margins(counts), hit_and_run.crude_ratios(rebuilt)
    found = {(row.variable, int(row.level)): row.n for row in levels.itertuples()}
    papers = {
        "hit-and-run": hit_and_run.claims(rebuilt, len(accidents.rows), found),
        "responsibility": responsibility.claims(counts, overall),
        "severity": severity.claims(),
    }
    claims = stacked({paper: claim_frame(own) for paper, own in papers.items()}, "paper")
    return {
        "claims": Frame(claims, "Each printed number, with its source, our value and a verdict."),
        "verdicts": Frame(tally(claims), "The count of each verdict, by paper and table."),
        "accident_file": Frame(accidents.sizes(), "The rows of the CRSS 2021 accident file."),
        "levels": Frame(levels, "The recovered levels in CRSS 2021, unweighted and weighted."),
        "codes": Frame(accidents.codes(), "The crashes of CRSS 2021 by NHTSA's code."),
        "crude_odds_ratios": Frame(ratios, "Printed odds ratios beside the crude ones."),
        "log_slope": Frame(hit_and_run.log_slope(ratios), "The slope of their logarithms."),
        "no_model": Frame(hit_and_run.no_model(rebuilt), "The scores of the overall rate alone."),
        "class_counts": Frame(counts, "The counts implied by the responsibility paper's Table 6."),
        "margins": Frame(overall, "The totals and overall scores of those counts."),
    }


def _evidence(
    settings: Settings, rebuilt: Sample, inputs: Mapping[str, pd.DataFrame]
) -> dict[str, Frame]:
    vehicles = extract.first_vehicles(inputs["extract"], inputs["crss2020"])
    codings = extract.samples(settings, vehicles)
    variables = settings.shared_variables | settings.extract_codings[-1].variables
    leakage = screen([*codings.values()][-1]).drop(columns="kept")
    leakage.insert(1, "label", [spec.label or name for name, spec in variables.items()])
    rates = labels.truck_rates(rebuilt, inputs["crss2018"], vehicles)
    return {
        "extract": Frame(extract.sizes(inputs["extract"]), "The vehicles of the 2020 extract."),
        "leakage": Frame(leakage, "The leakage screen, on vehicle 1 of the 2020 extract."),
        "codings": Frame(
            extract.coding_scores(codings, settings.seed), "The extract's AUC under each coding."
        ),
        "truck_rates": Frame(rates, "Unweighted hit-and-run rates of trucks and of the rest."),
        "speed_limits": Frame(labels.speed_limits(vehicles), "Shares by level of speed limit."),
        "quoted_vehicles": Frame(
            labels.quoted_vehicles(), "Vehicles of CRSS 2021, quoted from a third party's counts."
        ),
    }
