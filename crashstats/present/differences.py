"""The differences between two versions of a study's results, in words."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby, zip_longest

from crashstats.present.exhibits import Table
from crashstats.present.formats import count
from crashstats.results.changes import Change
from crashstats.results.manifest import Manifest

_MOST_SHOWN = 20


def cell_lines(changes: Sequence[Change], sides: tuple[str, str], every: bool) -> list[str]:
    """Return a line for each change beyond tolerance, and one for all the rounding noise.

    Unless `every`, a table shows its first few changes and all that are flagged.
    """
    sizes = Counter(change.table for change in changes if not change.noise)
    lines = []
    if sizes.total() > _MOST_SHOWN:
        tables = ", ".join(f"{table} {count(size)}" for table, size in sizes.items())
        lines.append(f"{count(sizes.total())} changes, by table: {tables}")
    for table, group in groupby((c for c in changes if not c.noise), lambda change: change.table):
        found = list(group)
        shown = [c for i, c in enumerate(found) if every or c.flags or i < _MOST_SHOWN]
        lines += [_cell_line(change, sides) for change in shown]
        if hidden := len(found) - len(shown):
            lines.append(f"{table}.csv: {count(hidden)} more changes, which --all lists")
    if noise := [abs(change.new - change.old) for change in changes if change.noise]:
        lines.append(
            f"Rounding noise, within tolerance: {count(len(noise))} cell{'s' * (len(noise) > 1)}, "
            f"by at most {max(noise):.1e}"
        )
    return lines


def printed_lines(old: Mapping[str, Table], new: Mapping[str, Table], every: bool) -> list[str]:
    """Return a line for each printed cell that reads differently, or say that none does."""
    lines = [
        f'Printed table "{name}", {line}'
        for name in old
        if name in new
        for line in _printed_changes(old[name], new[name])
    ]
    if not every and (hidden := lines[_MOST_SHOWN:]):
        return [*lines[:_MOST_SHOWN], f"{count(len(hidden))} more printed cells, which --all lists"]
    return lines or ["No digit printed in the report's tables changes"]


def origin_lines(old: Manifest, new: Manifest) -> list[str]:
    """Return what differs in the study file, the inputs and the environment."""
    lines = ["The study file differs"] * (old.origin.study_sha256 != new.origin.study_sha256)
    before, after = (
        {f"{f.input} ({f.file})": f.sha256 for f in m.origin.inputs} for m in (old, new)
    )
    lines += [
        f"The input {name} differs"
        for name in {**before, **after}
        if before.get(name) != after.get(name)
    ]
    versions = [
        f"{name} {old.software.get(name, 'absent')} → {new.software.get(name, 'absent')}"
        for name in {**old.software, **new.software}
        if old.software.get(name) != new.software.get(name)
    ]
    return [*lines, f"Environment: {', '.join(versions) or 'the same versions'}"]


def _cell_line(change: Change, sides: tuple[str, str]) -> str:
    place = [f"{change.table}.csv"]
    place += [f"row [{change.row}]"] * bool(change.row)
    place += [f"column {change.column}"] * bool(change.column)
    flags = "".join(f"  ** {flag} changes" for flag in change.flags)
    values = f"{sides[0]} {_value(change.old)}, {sides[1]} {_value(change.new)}"
    return f"{', '.join(place)}: {values}{flags}"


def _value(value: object) -> str:
    if isinstance(value, float):
        return "empty" if value != value else f"{value:.12g}"
    return str(value)


def _printed_changes(old: Table, new: Table) -> Iterator[str]:
    if len(old.rows) != len(new.rows):
        yield f"{len(old.rows)} rows → {len(new.rows)}"
        return
    heading = ""
    for before, after in zip(old.rows, new.rows, strict=True):
        heading = heading if before.indent else before.cells[0]
        row = f"{heading}: {before.cells[0]}" if before.indent else heading
        for column, a, b in zip_longest(old.columns, old.cells(before), new.cells(after)):
            if a != b and column is not None:
                label = f"{column.spanner} {column.label}".strip()
                yield f"row [{row}], column [{label}]: {a} → {b}"
