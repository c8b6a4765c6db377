"""GIS files: GeoJSON, GeoPackage, shapefiles, DBF and OpenStreetMap extracts."""

import io
import json
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pyarrow as pa
import shapely
from numpy.typing import NDArray

from crashstats.data.encoding import encoding_of
from crashstats.data.formats import records
from crashstats.data.options import ReadOptions
from crashstats.data.raw import RawTable
from crashstats.data.unpack import Content
from crashstats.errors import DataError, listed

Shapes = NDArray[np.object_]

# GDAL chooses a driver by content, and some drivers open other files or the network.
_SIGNATURES = {
    ".gpkg": (b"SQLite format 3",),
    ".shp": (b"\x00\x00\x27\x0a",),
    ".pbf": (b"\x00\x00\x00",),
    ".dbf": tuple(bytes([version]) for version in b"\x03\x04\x30\x31\x32\x83\x8b\xf5"),
}
_JSON = (".geojson", ".json")
SUFFIXES = (*_SIGNATURES, *_JSON)
_NO_CODE_PAGE = (0x00, 0x57)  # in a DBF's header: none, and whichever its writer's Windows had


@dataclass(frozen=True)
class Layer:
    """Each feature's attributes and shape, which may be None, and their reference system."""

    attributes: pa.Table
    shapes: Shapes
    crs: str | None


def read(content: Content, options: ReadOptions) -> RawTable:
    layer = read_layer(content, options.sheet, options.encoding, key="`sheet`")
    return with_coordinates(content.name, layer)


def with_coordinates(name: str, layer: Layer) -> RawTable:
    """Return the attributes, with `x` and `y` if the features are points."""
    table, shapes = layer.attributes, layer.shapes
    single = (shapely.get_dimensions(shapes) == 0) & (shapely.get_num_coordinates(shapes) == 1)
    if single.any():
        points = np.where(single, shapely.get_geometry(shapes, 0), None)
        for axis, values in (("x", shapely.get_x(points)), ("y", shapely.get_y(points))):
            table = table.append_column(axis, pa.array(values, from_pandas=True))
    return replace(RawTable.held(name, table), crs=layer.crs if single.any() else None)


def read_layer(content: Content, layer: str | None, encoding: str | None, key: str) -> Layer:
    """`key` is the option that names a layer, for the error that asks for one."""
    if content.suffix in _JSON:
        # Not through GDAL, which would fetch a crs that is given as a link.
        return from_features(content.name, records.parsed(content, encoding))
    import pyogrio

    if not content.head().startswith(_SIGNATURES[content.suffix]):
        raise ValueError(f"it is not a {content.suffix} file")
    # GDAL warns of unclosed rings, which are mended.
    with _on_disk(content) as file, warnings.catch_warnings(action="ignore"):
        names = list(pyogrio.list_layers(file)[:, 0])
        layer = layer or ("multipolygons" if content.suffix == ".pbf" else None)
        if layer not in names and (layer or len(names) > 1):
            raise DataError(
                f"{content.name} has the layers {listed(names)}. Choose one, with {key}."
            )
        about, table = pyogrio.read_arrow(
            file, layer, encoding or _dbf_encoding(content.name, file)
        )
    column = about["geometry_name"] or "wkb_geometry"
    if column not in table.column_names:
        return Layer(table, np.full(len(table), None), None)
    shapes = shapely.from_wkb(table[column].to_numpy(zero_copy_only=False), on_invalid="fix")
    return Layer(table.drop_columns(column), shapely.force_2d(shapes), about["crs"])


def from_features(name: str, document: dict[str, Any]) -> Layer:
    """Return the features of GeoJSON, or the points of ArcGIS's own JSON."""
    features = document["features"]
    attributes = [one.get("properties") or one.get("attributes") or {} for one in features]
    shapes = shapely.from_geojson([_geometry(one) for one in features], on_invalid="ignore")
    if system := document.get("spatialReference"):
        crs = f"EPSG:{system.get('latestWkid') or system.get('wkid')}"
    else:
        crs = document["crs"]["properties"].get("name") if document.get("crs") else "EPSG:4326"
    numbered = records.to_table(name, attributes)
    if not numbered.num_columns:
        numbered = pa.table({"feature": range(1, len(features) + 1)})
    return Layer(numbered, shapes, crs)


def _geometry(feature: dict[str, Any]) -> str | None:
    shape = feature.get("geometry")
    if shape and "x" in shape:
        shape = {"type": "Point", "coordinates": [shape["x"], shape["y"]]}
    return json.dumps(shape) if shape else None


@contextmanager
def _on_disk(content: Content) -> Iterator[Path]:
    if content.path is not None:
        yield content.path
        return
    with TemporaryDirectory() as scratch:
        for suffix, part in {content.suffix: content, **content.parts}.items():
            Path(scratch, f"layer{suffix}").write_bytes(part.read())
        yield Path(scratch, f"layer{content.suffix}")


def _dbf_encoding(name: str, file: Path) -> str | None:
    """Return the encoding of a shapefile that states none, which GDAL would take for Latin-1."""
    parts = {part.suffix.lower(): part for part in file.parent.iterdir() if part.stem == file.stem}
    if file.suffix.lower() not in (".shp", ".dbf") or ".cpg" in parts:
        return None
    if ".dbf" not in parts:
        raise DataError(f"{name} has no .dbf file beside it, which holds its attributes. Add it.")
    data = parts[".dbf"].read_bytes()
    rows = data[int.from_bytes(data[8:10], "little") :]
    return (
        encoding_of(Content(name, lambda: io.BytesIO(rows))) if data[29] in _NO_CODE_PAGE else None
    )
