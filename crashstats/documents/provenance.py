"""The tables that say what a report was computed from."""

from itertools import groupby

from crashstats.documents.findings import Findings
from crashstats.present.exhibits import Column, Row, Table
from crashstats.present.formats import count
from crashstats.results.manifest import MANIFEST, InputFile, text_sha256
from crashstats.study.schema import Study

_SHOWN_DIGITS = 16


def tables(findings: Findings[Study]) -> dict[str, Table]:
    files = findings.manifest.origin.inputs
    columns = [Column(label, "left") for label in ("Input", "File", "Source", "SHA-256")]
    rows = [_input_row(list(group)) for _, group in groupby(files, lambda file: file.input)]
    note = (
        f"Checksums are cut to {_SHOWN_DIGITS} digits. That of several files is the checksum of "
        "their checksums. The manifest beside the tables has each in full."
    )
    return {"inputs": Table("Input files", columns, rows, [note], [MANIFEST])}


def _input_row(files: list[InputFile]) -> Row:
    first = files[0]
    name, checksum = first.file, first.sha256
    if len(files) > 1:
        name, checksum = f"{count(len(files))} files", text_sha256("".join(f.sha256 for f in files))
    return Row([first.input, name, first.source or "Not stated", checksum[:_SHOWN_DIGITS]])
