"""The rows of a study, split once, and the ways of preparing the training side."""

from dataclasses import dataclass, replace
from typing import Self

import pandas as pd

from crashstats.core.design import Integers
from crashstats.core.sample import Sample
from crashstats.data.headers import find_column
from crashstats.errors import DataError
from crashstats.models.training.preparation import Prepared, prepare
from crashstats.models.training.splits import holdout
from crashstats.seeds import step_seed
from crashstats.study.contributors.schema import ContributorsStudy, Preparation
from crashstats.study.loading import Loaded, recode_predictors


@dataclass(frozen=True)
class Partition:
    """`rows` are the raw rows, of which `train_rows` and `test_rows` make `train` and `test`."""

    study: ContributorsStudy
    rows: pd.DataFrame
    train_rows: Integers
    test_rows: Integers
    train: Sample
    test: Sample

    @classmethod
    def of(cls, study: ContributorsStudy, loaded: Loaded) -> Self:
        sides = holdout(loaded.sample, study.test_share, step_seed(study.seed, "holdout"))
        return cls(study, loaded.rows, *sides, *map(loaded.sample.take, sides))

    def select(self, variables: list[str]) -> Self:
        return replace(self, train=self.train.select(variables), test=self.test.select(variables))

    def recoded(self) -> Self | None:
        """Return the same rows under the sensitivity coding, if the study has one."""
        if (coding := self.study.sensitivity.coding) is None:
            return None
        every = recode_predictors(coding.variables, self.rows, "sensitivity.coding")
        train, test = (
            replace(side, predictors=every.iloc[rows].reset_index(drop=True))
            for side, rows in ((self.train, self.train_rows), (self.test, self.test_rows))
        )
        return replace(self, train=train, test=test)

    def prepared(self, steps: Preparation) -> Prepared:
        smooth = steps.smooth
        return prepare(
            self.train,
            seed=step_seed(self.study.seed, "prepare"),
            smoothing=None if smooth is None else (self._order(smooth.order_by), smooth.span),
            **steps.model_dump(exclude={"smooth"}),
        )

    def _order(self, name: str) -> pd.Series:
        column = self.rows[find_column(name, self.rows.columns, "smooth.order_by", "column")]
        if column.dtype.kind not in "iufM" or column.hasnans:
            raise DataError(
                f'smooth.order_by: "{name}" must be a number or a time in every row. Make such a '
                "column in the study's `sql`, or remove `smooth`."
            )
        return column.iloc[self.train_rows]
