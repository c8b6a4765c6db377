"""Land-use polygons from a file, each with its class."""

import json
import warnings
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
import shapely
from numpy.typing import NDArray
from pyproj import CRS

from crashstats.errors import DataError, listed, suggestion
from crashstats.fusion.places import reference_system
from crashstats.fusion.settings import LandUse
from crashstats.fusion.source import Source
from crashstats.levels import level_name

Shapes = NDArray[np.object_]
Layer = tuple[pd.DataFrame, Shapes, str | None]

# GDAL chooses a driver by content, and some drivers open other files or the network.
_SIGNATURES = {".gpkg": b"SQLite format 3", ".shp": b"\x00\x00\x27\x0a", ".pbf": b"\x00\x00\x00"}
_JSON = (".geojson", ".json")


@dataclass(frozen=True)
class Polygons:
    """Valid polygons in the order of their classes, with a count of those mended or left out."""

    shapes: Shapes
    class_of: NDArray[np.intp]
    crs: CRS
    counts: dict[str, int]

    @classmethod
    def read(cls, source: Source, keys: LandUse) -> Self:
        layers = [_layer(source, file, keys.layer) for file in _files(source)]
        tags = pd.concat([layer[0] for layer in layers], ignore_index=True)
        shapes = np.concatenate([layer[1] for layer in layers])
        stated = {source.spec.crs or layer[2] for layer in layers}
        if len(stated) > 1:
            raise DataError(f"{source}: its files differ in crs. Convert them to one.")
        class_of = _classes(source, tags, keys)
        areal = shapely.get_dimensions(shapes) == 2
        rows = np.flatnonzero(areal & (class_of >= 0))
        if not len(rows):
            raise DataError(f"{source} has points or lines, and land use needs polygons.")
        rows = rows[np.argsort(class_of[rows], kind="stable")]
        shapes = shapes[rows]
        invalid = ~shapely.is_valid(shapes)
        shapes[invalid] = shapely.make_valid(
            shapes[invalid], method="structure", keep_collapsed=False
        )
        counts = {
            "In no class, left out": int((areal & (class_of < 0)).sum()),
            "Not a polygon, left out": int((~areal).sum()),
            "Invalid, repaired": int(invalid.sum()),
        }
        return cls(shapes, class_of[rows], reference_system(source, stated.pop()), counts)


def _files(source: Source) -> list[Path]:
    given = [] if isinstance(source.data, pd.DataFrame) else source.data
    files = [file for file in given if file.suffix.lower() in (*_SIGNATURES, *_JSON)]
    if not files or source.spec.sql:
        raise DataError(
            f"{source} must be a .geojson, .gpkg, .shp or .osm.pbf file, and takes no sql."
        )
    return files


def _layer(source: Source, file: Path, layer: str | None) -> Layer:
    try:
        return _geojson(file) if file.suffix.lower() in _JSON else _through_gdal(file, layer)
    except DataError:
        raise
    except (
        OSError,
        ValueError,
        RuntimeError,
        LookupError,
        TypeError,
        AttributeError,
        shapely.errors.ShapelyError,
    ) as error:
        raise DataError(
            f"{source}: {file.name} could not be read as polygons ({error}). Export it again."
        ) from None


def _geojson(file: Path) -> Layer:
    """Not through GDAL, which would fetch a crs that is given as a link."""
    document = json.loads(file.read_bytes())
    features = document["features"]
    shapes = shapely.from_geojson(
        [f["geometry"] and json.dumps(f["geometry"]) for f in features], on_invalid="ignore"
    )
    crs = document["crs"]["properties"].get("name") if document.get("crs") else "EPSG:4326"
    return (
        pd.DataFrame([f.get("properties") or {} for f in features], range(len(shapes))),
        shapes,
        crs,
    )


def _through_gdal(file: Path, layer: str | None) -> Layer:
    import pyogrio

    with file.open("rb") as stream:
        if not stream.read(16).startswith(_SIGNATURES[file.suffix.lower()]):
            raise ValueError(f"it is not a {file.suffix} file")
    names = list(pyogrio.list_layers(file)[:, 0])
    layer = layer or ("multipolygons" if file.suffix.lower() == ".pbf" else None)
    if layer not in names and (layer or len(names) > 1):
        raise DataError(f"{file.name} has the layers {listed(names)}. Choose one, with layer.")
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # unclosed rings
        meta, _, shapes, fields = pyogrio.raw.read(file, layer=layer, force_2d=True)
    tags = pd.DataFrame(dict(zip(meta["fields"], fields, strict=True)))
    return tags, shapely.from_wkb(shapes, on_invalid="fix"), meta["crs"]


def _classes(source: Source, tags: pd.DataFrame, keys: LandUse) -> NDArray[np.intp]:
    """Return the first class that each feature has a tag of, or -1."""
    wanted = dict.fromkeys(key for mapping in keys.classes.values() for key in mapping)
    values = {key: _tag(tags, key) for key in wanted if key in tags or "other_tags" in tags}
    if "classes" in keys.model_fields_set:
        for key in wanted.keys() - values.keys():
            raise DataError(f'{source} has no attribute "{key}". {suggestion(key, tags.columns)}')
    class_of = np.full(len(tags), -1)
    for index, mapping in reversed(list(enumerate(keys.classes.values()))):
        for key in mapping.keys() & values.keys():
            class_of[values[key].isin([value.casefold() for value in mapping[key]])] = index
    if (class_of < 0).all():
        found = [f"{key} = {value}" for key in values for value in values[key].dropna().unique()]
        raise DataError(
            f"{source}: no polygon is in any of the classes. It has "
            f"{listed(found or tags.columns)}. Map those to classes, as in "
            "classes: {Residential: {landuse: [residential]}}."
        )
    return class_of


def _tag(tags: pd.DataFrame, key: str) -> pd.Series:
    """Return a column, or else an OpenStreetMap tag from GDAL's list of the less common ones."""

    def listed_value(text: Any) -> str | None:
        return f",{text}".partition(f',"{key}"=>"')[2].partition('"')[0] or None

    column = tags[key] if key in tags else tags.other_tags.map(listed_value)
    return column.map(lambda value: level_name(value).casefold(), na_action="ignore")
