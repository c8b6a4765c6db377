"""Frames of one shape, end to end."""

from collections.abc import Mapping
from typing import Any

import pandas as pd


def stacked(frames: Mapping[Any, pd.DataFrame], column: str) -> pd.DataFrame:
    """Return the frames as one, with each one's key in a new first `column`."""
    return pd.concat(frames, names=[column]).reset_index(column).reset_index(drop=True)
