"""R's .rds, .rda and .RData files. Only data is taken from them, and nothing is evaluated."""

import warnings
from collections.abc import Mapping
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from rdata.conversion import DEFAULT_CLASS_MAP, convert
from rdata.parser import parse_data

from crashstats.data.formats.choice import Candidate, chosen
from crashstats.data.formats.value_labels import labelled
from crashstats.data.options import ReadOptions
from crashstats.data.raw import RawTable, from_frame
from crashstats.data.unpack import Content
from crashstats.errors import CrashstatsWarning, DataError, listed

Attributes = Mapping[str, Any]


def read(content: Content, options: ReadOptions) -> RawTable:
    classes: dict[str | bytes, Any] = {
        **DEFAULT_CLASS_MAP,
        "Date": lambda days, _: _since_1970(days, 86_400).array,
        "POSIXct": _instants,
        "hms": lambda seconds, _: _since_1970(seconds, 1).dt.strftime("%T").array,
        "factor": _factor,
        "ordered": partial(_factor, ordered=True),
        "haven_labelled": partial(_with_labels, missing=options.missing),
        "integer64": _whole_numbers,
        "data.frame": _frame,
    }
    data = content.decompressed().read()
    try:
        # It warns of each class, such as tibble, that it lacks.
        with warnings.catch_warnings(action="ignore"):
            parsed = parse_data(data, extension=content.suffix)
            found = convert(parsed, classes, default_encoding=options.encoding or "utf-8")
    except NotImplementedError, ValueError, AssertionError, TypeError:
        raise DataError(
            f"{content.name} is damaged, or holds more than data, such as functions or fitted "
            "models. In R, save the data frame alone, with saveRDS()."
        ) from None
    objects = found if isinstance(found, dict) else {"": found}
    frames = {str(n): one for n, one in objects.items() if isinstance(one, pd.DataFrame)}
    if not frames:
        raise DataError(f"{content.name} holds no data frame. Save one, with saveRDS() or save().")
    name = chosen(
        content.name, "data frame", list(frames), options.sheet, lambda _: Candidate(1, [])
    )
    if lost := frames[name].attrs["lost"]:
        message = f"{content.name}: the lists or matrices {listed(lost)} are left out."
        warnings.warn(message, CrashstatsWarning, stacklevel=2)
    return RawTable.held(content.name, from_frame(frames[name]))


def _frame(columns: Mapping[str, Any], _: Attributes) -> pd.DataFrame:
    """Row names are left out, and so is a column that is a list or a matrix, such as geometry."""
    flat = {
        str(name): column if np.ndim(column) == 1 else np.ravel(column)
        for name, column in columns.items()
        if not isinstance(column, list | dict) and np.shape(column)[1:] in ((), (1,))
    }
    frame = pd.DataFrame({name: _column(values) for name, values in flat.items()})
    frame.attrs["lost"] = [str(name) for name in columns if name not in flat]
    return frame


def _column(values: Any) -> pd.Series:
    if isinstance(values, np.ma.MaskedArray) and values.dtype.kind in "ib":
        kind = "Int64" if values.dtype.kind == "i" else "boolean"
        return pd.Series(values.filled(0), dtype=kind).mask(np.ma.getmaskarray(values))
    return pd.Series(
        values if isinstance(values, pd.api.extensions.ExtensionArray) else np.asarray(values)
    )


def _since_1970(counts: Any, seconds_each: int) -> pd.Series:
    micros = (_column(counts).astype(float) * seconds_each * 1e6).round()
    return pd.to_datetime(micros.where(np.isfinite(micros)).astype("Int64"), unit="us")


def _instants(seconds: Any, attributes: Attributes) -> Any:
    """Times come back as the clock times that R shows for them.

    R's readers mark clock times with no zone as UTC, so that mark says nothing. With no mark at
    all, R shows them in the zone of whoever looks, and they stay instants.
    """
    instants = _since_1970(seconds, 1).dt.tz_localize("UTC")
    zone = str(next(iter(attributes.get("tzone", [""]))))
    return (
        instants.dt.tz_localize(None).array
        if zone in ("UTC", "GMT")
        else (instants.dt.tz_convert(zone or "UTC").array)
    )


def _factor(codes: Any, attributes: Attributes, ordered: bool = False) -> pd.Categorical:
    levels = [str(level) if level is not None else "NA" for level in attributes["levels"]]
    return pd.Categorical.from_codes(np.ma.filled(codes, 0) - 1, levels, ordered)


def _with_labels(codes: Any, attributes: Attributes, missing: list[str]) -> Any:
    known = attributes.get("labels")
    names = map(str, known[known.dims[0]].to_numpy()) if known is not None else []
    labels = dict(zip(np.asarray(known).tolist(), names, strict=True)) if known is not None else {}
    column = _column(codes)
    column = column.mask(column.isin(attributes.get("na_values", [])))
    if "na_range" in attributes:
        column = column.mask(column.between(*attributes["na_range"]))
    return labelled(column, labels, missing).array


def _whole_numbers(bits: Any, _: Attributes) -> Any:
    values = pd.Series(np.asarray(bits).view(np.int64), dtype="Int64")
    return values.mask(values == np.iinfo(np.int64).min).array
