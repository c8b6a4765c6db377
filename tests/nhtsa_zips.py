"""Simulated crashes in the layout of NHTSA's CRSS zips, with every code of the manual."""

import zipfile

import numpy as np
import pandas as pd

ACCIDENT = {
    "DAY_WEEK": [*range(1, 8), 9],
    "HOUR": [*range(24), 99],
    "HOUR_IM": [*range(24)],
    "MONTH": [*range(1, 13)],
    "REL_ROAD": [*range(1, 9), 10, 11, 12, 98, 99],
    "WEATHER": [*range(1, 9), 10, 11, 12, 98, 99],
    "WEATHR_IM": [*range(1, 9), 10, 11, 12],
    "LGT_COND": [*range(1, 10)],
    "LGTCON_IM": [*range(1, 8)],
}
VEHICLE = {
    "ACC_TYPE": [*range(17), *range(20, 94), 98, 99],
    "VEH_ALCH": [1, 2, 8, 9],
    "V_ALCH_IM": [1, 2],
    "CARGO_BT": [0] * 15 + [*range(1, 13), 22, 96, 97, 98, 99],
    "SPEC_USE": [0] * 15 + [*range(1, 9), 10, 11, 12, *range(19, 25), 99],
    "VSPD_LIM": [*range(0, 100, 5), 98, 99],
    "VSURCOND": [*range(9), 10, 11, 98, 99],
}
PERSON = {
    "AGE": [*range(10, 100), 998, 999],
    "AGE_IM": [*range(10, 100)],
    "SEX": [1, 1, 2, 2, 8, 9],
    "SEX_IM": [1, 2],
    "INJ_SEV": [0, 1, 2, 3, 4, 5, 6, 9],
    "INJSEV_IM": [0, 1, 2, 3, 4, 5, 6],
}


def tables(crashes):
    """Crash 0 has no person, crash 1 no vehicle 1, and crash 2 no driver in vehicle 1.

    The drivers of vehicle 1 flee more at night, and then their age is seldom known.
    """
    random = np.random.default_rng(0)

    def coded(frame, codes):
        return frame.assign(**{name: random.choice(c, len(frame)) for name, c in codes.items()})

    row = np.arange(crashes)
    accident = pd.DataFrame(
        {"CASENUM": 202100000000 + row, "PSUSTRAT": row % 25, "PSU_VAR": row % 75}
    )
    accident = coded(accident, ACCIDENT | {"WEIGHT": [20.5, 90.25, 210.0]})
    accident["MAX_SEV"] = np.where(row == 0, 8, 0)
    vehicle = accident[["CASENUM", "HOUR", "WEIGHT"]].merge(
        pd.DataFrame({"VEH_NO": [2, 1]}), "cross"
    )
    vehicle = coded(vehicle.drop(3), VEHICLE).assign(MAKENAME="Citroën")
    vehicle["HIT_RUN"] = (random.random(len(vehicle)) < np.where(vehicle["HOUR"] < 6, 0.4, 0.1)) * 1
    seats = pd.DataFrame({"PER_NO": [1, 2], "PER_TYP": [2, 1]})
    person = coded(vehicle[["CASENUM", "VEH_NO", "HIT_RUN"]].merge(seats, "cross"), PERSON)
    person.loc[(person.pop("HIT_RUN") == 1) & (random.random(len(person)) < 0.8), "AGE"] = 998
    return accident, vehicle, person.drop(9)


def write_zip(
    path,
    crashes,
    names=("CRSS2021CSV/accident.csv", "CRSS2021CSV/vehicle.csv", "CRSS2021CSV/person.csv"),
    encoding="utf-8",
):
    path.parent.mkdir(parents=True, exist_ok=True)
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("__MACOSX/._accident.csv", "not a table")
        for name, table in zip(names, tables(crashes), strict=True):
            archive.writestr(name, table.to_csv(index=False).encode(encoding))
    return path
