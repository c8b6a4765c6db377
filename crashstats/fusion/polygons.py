"""Land-use polygons from a file, each with its class."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
import shapely
from numpy.typing import NDArray
from pyproj import CRS

from crashstats.data.formats import naming_damage
from crashstats.data.formats.layers import SUFFIXES, Layer, Shapes, read_layer
from crashstats.data.raw import to_frame
from crashstats.data.search import main_files
from crashstats.data.unpack import unpack
from crashstats.errors import DataError, listed, suggestion
from crashstats.fusion.places import reference_system
from crashstats.fusion.settings import LandUse
from crashstats.fusion.source import Source
from crashstats.levels import level_name


@dataclass(frozen=True)
class Polygons:
    """Valid polygons in the order of their classes, with a count of those mended or left out."""

    shapes: Shapes
    class_of: NDArray[np.intp]
    crs: CRS
    counts: dict[str, int]

    @classmethod
    def read(cls, source: Source, keys: LandUse) -> Self:
        layers = list(_layers(source, keys.layer))
        tags = pd.concat([to_frame(layer.attributes) for layer in layers], ignore_index=True)
        shapes = np.concatenate([layer.shapes for layer in layers])
        stated = {source.spec.crs or layer.crs for layer in layers}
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


def _layers(source: Source, layer: str | None) -> Iterator[Layer]:
    given = [] if isinstance(source.data, pd.DataFrame) else main_files(source.data)
    contents = [unpack(file, source.spec.member) for file in given]
    if not contents or source.spec.sql or any(one.suffix not in SUFFIXES for one in contents):
        raise DataError(
            f"{source} must be a .geojson, .gpkg, .shp or .osm.pbf file, and takes no sql."
        )
    for content in contents:
        with naming_damage(content):
            yield read_layer(content, layer, source.spec.encoding, key="layer")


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
