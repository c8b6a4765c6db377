"""The account of every row, from the file to the analysis."""

import pandas as pd


def first_step(step: str, n: int) -> pd.DataFrame:
    """Return an exclusion frame of one row. `change` is the rows gained, and `n` those left."""
    return pd.DataFrame({"step": [step], "change": [n], "n": [n]})


def add_step(steps: pd.DataFrame, step: str, n: int) -> pd.DataFrame:
    """Return an exclusion frame with one more step, which leaves `n` rows."""
    change = n - int(steps["n"].iloc[-1])
    return pd.concat([steps, first_step(step, n).assign(change=change)], ignore_index=True)


def join_step(table: str, matched: int, unmatched: int) -> str:
    """Return the wording of a join that keeps `unmatched` rows beside the `matched` ones."""
    kept = f", and {unmatched:,} kept without a match" if unmatched else ""
    return f"Joined to {table}: {matched:,} matched{kept}"
