"""Stata, SPSS and SAS files."""

import io
from typing import Any

import pyreadstat

from crashstats.data.formats.value_labels import labelled
from crashstats.data.options import ReadOptions
from crashstats.data.raw import RawTable, from_frame
from crashstats.data.unpack import Content

_READERS: dict[str, Any] = {
    ".dta": pyreadstat.read_dta,
    ".sas7bdat": pyreadstat.read_sas7bdat,
    ".xpt": pyreadstat.read_xport,
    ".sav": pyreadstat.read_sav,
    ".zsav": pyreadstat.read_sav,
}


def read(content: Content, options: ReadOptions) -> RawTable:
    frame, about = _READERS[content.suffix](io.BytesIO(content.read()), encoding=options.encoding)
    for name, labels in about.variable_value_labels.items():
        frame[name] = labelled(frame[name], labels, options.missing)
    return RawTable.held(content.name, from_frame(frame))
