"""The hit-and-run paper's counts, sought in NHTSA's accident file for 2021."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from crashstats.core.design import Design, Survey
from crashstats.core.sample import require_columns
from crashstats.data.codes import codes_text
from crashstats.data.examples.hit_and_run import TABLE_3
from crashstats.data.recode import to_levels
from crashstats.descriptive.population import population_estimates
from crashstats.errors import StudyError, listed, suggestion

from .hit_and_run import level_item
from .schema import Recovered

_DESIGN = Design(weights="WEIGHT", strata="PSUSTRAT", clusters="PSU_VAR")
_NO_PERSON = 8  # of MAX_SEV
_ROLLOVER = 1  # of HARM_EV


@dataclass(frozen=True)
class AccidentFile:
    """The crashes in which a person was involved, their design, and their `coded` variables."""

    rows: pd.DataFrame
    survey: Survey
    recovered: Mapping[str, Recovered]
    coded: pd.DataFrame
    left_out: int

    @classmethod
    def of(cls, file: pd.DataFrame, recovered: Mapping[str, Recovered]) -> Self:
        columns = [spec.column for spec in recovered.values()]
        require_columns(file, ["MAX_SEV", "HARM_EV", *_DESIGN.columns, *columns])
        kept = (file["MAX_SEV"] != _NO_PERSON).to_numpy()
        rows = file[kept].reset_index(drop=True)
        coded = pd.DataFrame({name: _coded(rows, name, spec) for name, spec in recovered.items()})
        survey = Survey.resolve(_DESIGN, file).take(kept)
        return cls(rows, survey, recovered, coded, int((~kept).sum()))

    def sizes(self) -> pd.DataFrame:
        """Return the `rows` read, those `left_out`, and the rest that began with a rollover."""
        rollovers = int((self.rows["HARM_EV"] == _ROLLOVER).sum())
        found = {"rows": len(self.rows) + self.left_out, "left_out": self.left_out}
        return pd.DataFrame([found | {"rollovers": rollovers}])

    def levels(self) -> pd.DataFrame:
        """Return each level's `n` and `share` of rows, and its weighted share as `estimate`.

        `sets` counts the sets of the column's codes that have exactly the paper's count.
        """
        weighted = population_estimates(self.coded, None, self.survey, "proportion")
        about = []
        for variable, level in zip(weighted["variable"], weighted["level"], strict=True):
            spec, code = self.recovered[variable], int(level)
            sets = subsets_with_sum(
                self.rows[spec.column].value_counts(), TABLE_3[variable][code][0]
            )
            codes = codes_text(spec.levels[code])
            about.append((variable, level, level_item(variable, code), spec.column, codes, sets))
        frame = pd.DataFrame(
            about, columns=["variable", "level", "item", "column", "codes", "sets"]
        )
        frame = frame.assign(n=weighted["n"], share=weighted["n"] / len(self.rows))
        return frame.join(weighted[["estimate", "conf_low", "conf_high", "deff"]])

    def codes(self) -> pd.DataFrame:
        """Return the crashes with each of NHTSA's codes, its `meaning`, and the paper's level."""
        rows = []
        for variable, spec in self.recovered.items():
            meaning = self.rows.get(f"{spec.column}NAME", self.rows[spec.column])
            sizes = self.rows.groupby(
                [self.coded[variable], spec.column, meaning.rename("")]
            ).size()
            rows += [
                (variable, level, str(code), level_item(variable, int(level)), str(name), n)
                for (level, code, name), n in sizes.items()
            ]
        return pd.DataFrame(rows, columns=["variable", "level", "code", "item", "meaning", "n"])


def subsets_with_sum(sizes: Iterable[int], total: int) -> int:
    """Return the number of subsets of `sizes` that sum to `total`."""
    ways = np.zeros(total + 1, np.int64)
    ways[0] = 1
    for size in sizes:
        ways[size:] = ways[size:] + ways[: max(total + 1 - size, 0)]
    return int(ways[total])


def _coded(rows: pd.DataFrame, variable: str, spec: Recovered) -> pd.Series:
    if variable not in TABLE_3:
        raise StudyError(
            f'`recovered` names "{variable}", which is not a variable of the paper. '
            f"{suggestion(variable, TABLE_3)}"
        )
    if set(spec.levels) != set(TABLE_3[variable]):
        raise StudyError(
            f'`recovered` gives "{variable}" the levels {listed(spec.levels)}. '
            f"They must be the paper's codes, {listed(TABLE_3[variable])}."
        )
    return to_levels(rows[spec.column], {str(code): codes for code, codes in spec.levels.items()})
