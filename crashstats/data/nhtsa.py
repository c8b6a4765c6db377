"""NHTSA's yearly CRSS and FARS zips, merged to one row a crash."""

import os
from pathlib import Path
from zipfile import ZipFile, is_zipfile

import pandas as pd

from crashstats.data.inputs import Input, locate
from crashstats.data.options import ReadOptions
from crashstats.data.reader import files_at, read_files
from crashstats.data.search import Search
from crashstats.data.steps import add_step, first_step, join_step
from crashstats.errors import DataError, listed

CRSS_URL = "https://static.nhtsa.gov/nhtsa/downloads/CRSS/{year}/CRSS{year}CSV.zip"

# From an independent audit of the zips (github.com/RAHV-FB/nhtsa-stats-US), not from NHTSA.
CRSS_SHA256 = {
    2016: "5ceff154f7777e8bea81f8b955ba4ef476e1a90b5db979378d61751604ba2674",
    2017: "01e362bcaec3f4197ee0b9afb07c2fbb76445f8b5cb2684b01d2a980e0ea95c4",
    2018: "69d9191a912a0492d83a43716f036c3d99115c0249a93a13afa7e65162647343",
    2019: "d843fd1fe7712bd6ad0cf3292fc74010b1b230f4b6f41bd6500508cfa072ae4a",
    2020: "c967c02fbafd2e3e7e3021f5fe454a5c1bb0a26455e12bc032fc9bf21ad7dd7b",
    2021: "96de94779eb3c6085fc9c776a7575f089df9c77d76c97623a9f921255a32dc95",
    2022: "54d3d51019b6f941690b503d7e106be63084452ddf3dcec61d5b897938cf5200",
    2023: "cded3945ea04cec70c51a57f55f3353c65f5a11f86b2b5db13e58d062d974061",
    2024: "ff4f20861ab94d7d32c99ff74d9afb0a4ea4773c7734d96204e3e7667a4cffd8",
}
_DRIVER = 1  # PER_TYP of the driver of a motor vehicle in transport


def read_nhtsa(source: int | str | os.PathLike[str]) -> pd.DataFrame:
    """Return a CRSS or FARS zip as one row a crash, with vehicle 1 and its driver.

    `source` is the path of a zip, a glob of several, or a CRSS year, which is downloaded once.
    A column that several tables have comes from the first of accident, vehicle and person. A
    crash with no vehicle 1, or no driver in it, is kept with those columns missing.
    `.attrs["steps"]` says how many there were.
    """
    files = (
        locate(f"CRSS {source}", _crss(source), Search(), download=True)
        if isinstance(source, int)
        else files_at(source)
    )
    crashes, steps = merge_nhtsa(files, ReadOptions())
    crashes.attrs["steps"] = steps["step"].tolist()
    return crashes


def is_nhtsa_zip(file: Path) -> bool:
    if not is_zipfile(file):
        return False
    with ZipFile(file) as archive:
        members = {Path(name).name.lower() for name in archive.namelist()}
    return {"accident.csv", "vehicle.csv", "person.csv"} <= members


def merge_nhtsa(files: list[Path], options: ReadOptions) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return one row for each crash in the zips, and the steps that account for the joins."""
    if others := [file.name for file in files if file.suffix.lower() != ".zip"]:
        raise DataError(f"{listed(others)} is not one of NHTSA's zips, such as CRSS2021CSV.zip.")
    years = [_merged(file, options) for file in files]
    crashes = pd.concat([year for year, _ in years], join="inner", ignore_index=True)
    no_vehicle, no_driver = (sum(unmatched[at] for _, unmatched in years) for at in (0, 1))
    steps = first_step("Rows in the accident table", len(crashes))
    for what, unmatched in (("vehicle 1", no_vehicle), ("the driver of vehicle 1", no_driver)):
        steps = add_step(steps, join_step(what, len(crashes) - unmatched, unmatched), len(crashes))
    return crashes, steps


def _crss(year: int) -> Input:
    if year not in CRSS_SHA256:
        raise DataError(
            f"CRSS {year} is not a year that can be downloaded: those are {min(CRSS_SHA256)} to "
            f"{max(CRSS_SHA256)}. For another year, or for FARS, give the path of the zip."
        )
    return Input(
        path=f"CRSS{year}CSV.zip", url=CRSS_URL.format(year=year), sha256=CRSS_SHA256[year]
    )


def _merged(file: Path, options: ReadOptions) -> tuple[pd.DataFrame, list[int]]:
    crashes = _table(file, "accident", options, [])
    key = "ST_CASE" if "ST_CASE" in crashes else "CASENUM"
    vehicles = _table(file, "vehicle", options, [key, "VEH_NO"])
    persons = _table(file, "person", options, [key, "VEH_NO", "PER_TYP"])
    parts = {
        "vehicle 1": vehicles[vehicles["VEH_NO"] == 1],
        "driver of vehicle 1": persons[(persons["VEH_NO"] == 1) & (persons["PER_TYP"] == _DRIVER)],
    }
    for what, part in {"accident record": crashes, **parts}.items():
        if key not in part or part[key].duplicated().any():
            raise DataError(
                f"{file.name} does not have one {what} for each {key}, so it is not as NHTSA "
                "publishes it. Fetch it again, or read its tables one by one with `member`."
            )
    unmatched = [int((~crashes[key].isin(part[key])).sum()) for part in parts.values()]
    for part in parts.values():
        new = part[[key, *part.columns.difference(crashes.columns, sort=False)]]
        whole = dict.fromkeys(
            new.select_dtypes("int64").columns.drop(key, errors="ignore"), "Int64"
        )
        crashes = crashes.merge(new.astype(whole), on=key, how="left")
    return crashes, unmatched


def _table(file: Path, name: str, options: ReadOptions, needed: list[str]) -> pd.DataFrame:
    own = options.model_copy(update={"member": f"{name}.csv", "decimal": ".", "text": []})
    table = read_files([file], own).rename(columns=str.upper)
    if absent := [column for column in needed if column not in table]:
        raise DataError(
            f"The {name} table of {file.name} lacks {listed(absent)}, so it is not as NHTSA "
            "publishes it. Fetch it again, or read its tables one by one with `member`."
        )
    return table
