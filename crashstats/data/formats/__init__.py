"""Each file format, to a table whose text is not yet typed."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from importlib import import_module

from crashstats.data.options import ReadOptions
from crashstats.data.padding import without_padding
from crashstats.data.raw import RawTable
from crashstats.data.unpack import Content
from crashstats.errors import CrashstatsError, DataError

# Each module has `read(content, options)`.
FORMATS = {
    "delimited": (".csv", ".tsv", ".tab", ".psv", ".txt", ".dat"),
    "workbook": (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"),
    "parquet": (".parquet", ".pq"),
    "statistical": (".dta", ".sas7bdat", ".xpt", ".sav", ".zsav"),
    "r_data": (".rda", ".rdata", ".rds"),
    "records": (".json", ".jsonl", ".ndjson"),
    "layers": (".geojson", ".gpkg", ".shp", ".dbf"),
    "web_page": (".html", ".htm"),
}
_BY_SUFFIX = {suffix: module for module, suffixes in FORMATS.items() for suffix in suffixes}
_LAID_OUT = (None, "delimited", "workbook", "web_page")  # for people to read, so with footnotes
_PROSE_AND_CODE = (".md", ".tex", ".sql", ".yml", ".yaml", ".toml", ".r", ".py", ".prj", ".arff")
_UNREAD = {
    rb"%PDF": "a PDF document",
    rb"\{\\rtf": "an RTF document",
    rb"MIME-Version": "a web archive",
    rb"<(?!.*<(table|html)\b.*)(\?xml|kml|gml|osm|Workbook)|<\?xml.*<Workbook": "an XML document",
    rb"PK\x03\x04|PAR1|\x1f\x8b|BZh\d1AY|\xd0\xcf\x11\xe0|\x89PNG|SQLite format"
    rb"|([^\x01-\x08]*[\x01-\x08]){8}": "not a text file",
}


def open_table(content: Content, options: ReadOptions) -> RawTable:
    """Return the table that `content` holds, less the rows that are no case."""
    format_ = _format(content)
    module = import_module(f"{__name__}.{format_ or 'delimited'}")
    try:
        with naming_damage(content):
            table: RawTable = module.read(content, options)
    except DataError as error:
        if format_ or "`encoding`" in str(error):
            raise
        raise _unread(content) from None
    if format_ is None and len(table.schema) < 2:
        raise _unread(content)

    def batches() -> Iterator[object]:
        with naming_damage(content):
            yield from without_padding(table.batches(), has_notes=format_ in _LAID_OUT)

    return replace(table, batches=batches)


def _format(content: Content) -> str | None:
    """Return the module that reads it, or None for text under an ending that names no format."""
    named, head = _BY_SUFFIX.get(content.suffix), content.head()
    if not head:
        return "delimited"  # which says that it is empty
    if content.suffix == ".xls" and not head.startswith((b"\xd0\xcf\x11\xe0", b"PK", b"\x09")):
        named = "delimited"  # many systems export text or a web page under this ending
    if named not in (None, "delimited"):
        return named
    if head.startswith((b"\xff\xfe", b"\xfe\xff")):
        head = head.decode("utf-16", "ignore").encode()
    head = head.removeprefix(b"\xef\xbb\xbf").lstrip()
    for signature, what in _UNREAD.items():
        if re.match(signature, head, re.DOTALL):
            raise _unread(content, what)
    if content.suffix in _PROSE_AND_CODE:
        raise _unread(content)
    if re.match(rb"<(!doctype|\?xml|!--|html|head|body|meta|style|table|div)", head, re.IGNORECASE):
        return "web_page"
    return "records" if re.match(rb'(\[\s*)?\{\s*"', head) else named


def _unread(content: Content, what: str = "") -> DataError:
    suffix = content.suffix or "file with no ending"
    if content.suffix in _BY_SUFFIX:
        return DataError(
            f"{content.name} is {what}. Save the table as CSV or .xlsx, or if the file is in "
            "another format that crashstats reads, give it that ending."
        )
    return DataError(
        f"{content.name}: crashstats does not read {suffix} files. Export the table as CSV, "
        "Excel, Parquet, JSON, GeoJSON, GeoPackage, a shapefile, Stata, SPSS, SAS or R data."
    )


@contextmanager
def naming_damage(content: Content) -> Iterator[None]:
    try:
        yield
    except CrashstatsError, MemoryError:
        raise
    except Exception as error:  # each library has errors of its own for a damaged file
        cause = str(error).partition("\n")[0].rstrip(".")
        raise DataError(
            f"{content.name} could not be read as a {content.suffix} file: {cause}. "
            "Check that it is whole, and that its ending names its format."
        ) from None
