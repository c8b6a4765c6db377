"""Named frames as one frame."""

from collections.abc import Mapping

import pandas as pd


def stacked(frames: Mapping[str, pd.DataFrame], column: str) -> pd.DataFrame:
    """Return the frames one under another, with their names in a first `column`."""
    return pd.concat(frames, names=[column]).reset_index(column).reset_index(drop=True)
