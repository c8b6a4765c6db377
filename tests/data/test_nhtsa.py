import zipfile

import pandas as pd
import pytest
from nhtsa_zips import tables, write_zip

import crashstats as cs


@pytest.mark.parametrize(
    ("names", "encoding"),
    [
        (("ACCIDENT.CSV", "VEHICLE.CSV", "PERSON.CSV"), "utf-8"),
        (("accident.CSV", "vehicle.csv", "person.CSV"), "cp1252"),
        (
            ("CRSS2020CSV/accident.csv", "CRSS2020CSV/vehicle.csv", "CRSS2020CSV/person.csv"),
            "cp1252",
        ),
    ],
)
def test_each_crash_gets_its_first_vehicle_and_that_driver(tmp_path, names, encoding):
    crashes = cs.read_nhtsa(write_zip(tmp_path / "crss.zip", 30, names, encoding))
    accident, vehicle, person = tables(30)
    assert crashes["CASENUM"].tolist() == accident["CASENUM"].astype(str).tolist()
    last = f"CASENUM == {accident['CASENUM'].max()} and VEH_NO == 1"
    assert crashes.iloc[-1][["ACC_TYPE", "AGE_IM", "MAKENAME"]].tolist() == [
        vehicle.query(last)["ACC_TYPE"].item(),
        person.query(f"{last} and PER_TYP == 1")["AGE_IM"].item(),
        "Citroën",
    ]
    assert crashes[["HOUR", "HIT_RUN", "AGE"]].isna().sum().tolist() == [0, 1, 2]
    assert crashes.attrs["steps"][1:] == [
        "Joined to vehicle 1: 29 matched, and 1 kept without a match",
        "Joined to the driver of vehicle 1: 28 matched, and 2 kept without a match",
    ]


def test_a_repeated_vehicle_is_refused_rather_than_repeating_its_crash(tmp_path):
    accident, vehicle, person = tables(5)
    parts = {"accident": accident, "vehicle": pd.concat([vehicle, vehicle]), "person": person}
    with zipfile.ZipFile(tmp_path / "crss.zip", "w") as archive:
        for name, table in parts.items():
            archive.writestr(f"{name}.csv", table.to_csv(index=False))
    with pytest.raises(cs.CrashstatsError, match="one vehicle 1 for each CASENUM"):
        cs.read_nhtsa(tmp_path / "crss.zip")


def test_the_real_fars_zip_merges_as_a_plain_join_does(real_data):
    path = real_data / "nhtsa/fars2015/FARS2015PuertoRicoCSV.zip"
    crashes = cs.read_nhtsa(path).set_index("ST_CASE")
    with zipfile.ZipFile(path) as archive:
        vehicle, person = (
            pd.read_csv(archive.open(f"{t}.csv"), encoding="cp1252") for t in ("vehicle", "person")
        )
    first = vehicle.query("VEH_NO == 1").set_index("ST_CASE")
    drivers = person.query("VEH_NO == 1 and PER_TYP == 1").set_index("ST_CASE")
    assert (len(crashes), len(vehicle), len(person)) == (296, 395, 669)
    assert crashes["HIT_RUN"].to_dict() == first["HIT_RUN"].to_dict()
    assert crashes["AGE"].to_dict() == drivers["AGE"].to_dict()
