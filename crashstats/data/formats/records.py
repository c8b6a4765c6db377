"""JSON and JSON Lines: a list of records, or the shapes that pandas and data portals write."""

import json
import re
from collections.abc import Iterator, Sequence
from typing import Any

import pyarrow as pa

from crashstats.data.encoding import text_of
from crashstats.data.limits import check_width
from crashstats.data.options import ReadOptions
from crashstats.data.raw import RawTable, to_array
from crashstats.data.unpack import Content
from crashstats.errors import DataError, listed

Record = dict[str, Any]


def read(content: Content, options: ReadOptions) -> RawTable:
    document = parsed(content, options.encoding)
    if isinstance(document, dict) and isinstance(document.get("features"), list):
        from crashstats.data.formats.layers import from_features, with_coordinates

        return with_coordinates(content.name, from_features(content.name, document))
    return RawTable.held(
        content.name, to_table(content.name, _records(content.name, document, options.sheet))
    )


def parsed(content: Content, encoding: str | None) -> Any:
    """Return the document, or the list of them if there is one on each line."""
    text = text_of(content, encoding)
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        if not error.msg.startswith("Extra data"):
            raise
        lines = [json.loads(line) for line in re.split("[\r\n]", text) if line.strip()]
    is_geojson = isinstance(lines[0], dict) and lines[0].get("type") == "Feature"
    return {"features": lines} if is_geojson else lines


def to_table(name: str, records: Sequence[Record]) -> pa.Table:
    """Return a column for every key. Nested keys are joined with points, as in `road.class`."""
    flat = [
        dict(_flattened(record)) if dict in map(type, record.values()) else record
        for record in records
    ]
    keys = list(dict.fromkeys(key for record in flat for key in record))
    check_width(name, len(keys))
    return pa.table([to_array([record.get(key) for record in flat]) for key in keys], names=keys)


def _flattened(record: Record, prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in record.items():
        if isinstance(value, dict):
            yield from _flattened(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value


def _records(name: str, document: Any, wanted: str | None) -> list[Record]:
    if _are_records(document):
        return list(document)
    if isinstance(document, list) and document and all(isinstance(row, list) for row in document):
        names, *rows = document
        repeats = any(cell == name for row in rows for cell, name in zip(row, names, strict=False))
        if all(isinstance(cell, str) for cell in names) and not repeats:
            return _named(names, rows)
    if isinstance(document, dict) and (found := _from_object(name, document, wanted)):
        return found
    raise DataError(
        f"{name} is JSON, but holds no table. It should be a list of records, such as "
        '[{"light": "Day"}, {"light": "Dark"}].'
    )


def _from_object(name: str, document: Record, wanted: str | None) -> list[Record]:
    if isinstance(document.get("data"), list) and not _are_records(document["data"]):
        view = document.get("meta", {}).get("view", document)  # Socrata's, or pandas's "split"
        if isinstance(columns := view.get("columns"), list):
            return _named(
                [c["name"] if isinstance(c, dict) else c for c in columns], document["data"]
            )
    if lists := dict(_lists_of_records(document)):
        if wanted in lists or len(lists) == 1:
            return lists[wanted] if wanted in lists else lists.popitem()[1]
        raise DataError(f"{name} has the lists {listed(lists)}. Say which to read with `sheet`.")
    values = list(document.values())
    if values and all(isinstance(column, list) for column in values):
        return _named(list(document), list(zip(*values, strict=True)))
    if not _are_records(values):
        return [document] if not any(isinstance(v, dict | list) for v in values) else []
    if not all(key.isdecimal() for key in values[0]):  # keyed by row, and not by column
        return values
    return [{key: column.get(row) for key, column in document.items()} for row in values[0]]


def _lists_of_records(document: Record) -> Iterator[tuple[str, list[Record]]]:
    for key, value in _flattened(document):
        if _are_records(value) and key.rpartition(".")[2] not in ("fields", "columns", "links"):
            yield key, value


def _are_records(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and all(isinstance(one, dict) for one in value)


def _named(names: Sequence[Any], rows: Sequence[Sequence[Any]]) -> list[Record]:
    return [dict(zip(map(str, names), row, strict=True)) for row in rows]
