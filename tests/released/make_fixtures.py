"""Write the fixtures of format 1 with crashstats 0.1.0, and record what it answered.

    git worktree add ../released 1d5af79
    python tests/released/make_fixtures.py ../released

Every command runs the code of that checkout, in a temporary folder. The fixtures stand for what
users of 0.1.0 have on disk, so never write them with a later version. All rows are made up. The
replication project is the released one, which holds counts and scores but no input.
"""

import json
import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

FIXTURES = Path(__file__).parent / "format_1"
KEPT = ("_quarto.yml", ".gitignore", "reports", "tables", "tests")
STRIPPED = (".whl", ".pdf", ".html")

CONTRIBUTORS = """\
kind: contributors
title: Made-up drivers who fled
authors: [Road Safety Unit]
year: 2026
doi: 10.1234/made-up
simulated: The rows are simulated.
about: The crashes are drawn from a logit.
limits: [Nothing here is real.]
seed: 7
inputs:
  crashes: {path: data/crashes.csv, source: Made-up records, delimiter: ";", missing: [n/a]}
sql: select *, limit_mph * 1.609 as limit_kmh from crashes
exclude:
  - {where: parked = 1, reason: Parked vehicles}
outcome:
  column: fled
  label: Hit-and-run
  classes: {Stayed: [0], Fled: [1]}
  event: Fled
  unknown: [9]
design: {weights: weight, strata: stratum, clusters: psu, design_effect: 1.2}
variables:
  light: {label: Light, group: Scene, levels: {Day: [1], Night: [2, 3]}, unknown: [9]}
  road: {label: Road, group: Scene, levels: {Urban: [urban], Rural: [rural]}, other: Other}
  limit_kmh: {label: Speed limit, group: Scene, levels: {Low: {to: 60}, High: {above: 60}}}
  age: {label: Age, group: Driver, unit: years, type: numeric}
  licence: {label: Licence, group: Driver, levels: {Full: [full], Learner: [learner]}}
test_share: 0.3
models: [gbdt, cart, forest, logit, mlp]
boosting: {trees: 20, leaves: 4, learning_rate: 0.2, variables_per_split: 3, subsample: 0.8}
preparation: {impute: true, outlier_z: 3.5, undersample: true}
sensitivity:
  preparation: {impute: true, smote: true, smooth: {order_by: day, span: 3}}
  coding:
    label: Light in three levels
    variables:
      light: {levels: {Day: [1], Dusk: [2], Dark: [3]}, unknown: [9]}
      age: {}
"""
DOCUMENT = """\
{% extends "contributors.qmd" %}

{% block discussion %}
# Discussion

{% set night = row("odds_ratios", variable="light", level="Night", model="adjusted") %}
{% set rate = row("descriptives", variable="light", level="Night") %}
{% set auc = row("comparison", model="gbdt", metric="auc") %}
{% set gain = row("importance", variable="light", metric="gain") %}
Among {{ n }} crashes, the adjusted odds ratio for night was
{{ estimate(night.estimate, night.conf_low, night.conf_high) }} (@tbl-odds-ratios).
At night {{ rate.estimate | percent }} of drivers fled. {{ model_name("gbdt") }} had an AUC of
{{ number(auc.estimate, 2) }}, and {{ label("light") }} held {{ gain.estimate | percent }} of its
gain. These are results {{ manifest.result_id }} of {{ study.year | string }}, and @tbl-summary
describes the sample.

{{ table("summary") }}
{% endblock %}
"""
SPACING = """\
kind: spacing
title: Severity on a made-up road
authors: [Road Safety Unit]
year: 2026
simulated: The rows are simulated.
seed: 8
inputs:
  crashes: {path: data/crashes.csv, timezone: UTC, crs: "EPSG:25830", source: Made-up records}
  detectors: {path: data/detectors.csv, crs: "EPSG:25830"}
  counts: {path: data/counts.csv, timezone: UTC}
  stations: {path: data/stations.csv, crs: "EPSG:25830"}
  weather: {path: data/weather.csv, timezone: UTC}
  land_use: {path: data/land_use.geojson}
fusion:
  crashes: {x: x, y: y, time: time}
  detectors: {id: id}
  traffic:
    input: counts
    speed: speed
    count: vehicles
    heavy: heavy
    interval_min: 15
    stamp: start
    buffer_min: 15
    window_min: 30
    max_distance_m: 2000
  stations: {id: id}
  weather: {numbers: [temperature], categories: [sky], max_age_min: 240}
  land_use:
    radius_m: 100
    classes: {Farmland: {landuse: [farmland]}, Wasteland: {natural: [scrub]}}
outcome:
  column: severity
  label: Severity
  classes: {Not severe: [Slight], Severe: [Serious, Fatal]}
  event: Severe
variables:
  mean_speed: {group: Traffic, unit: km/h}
  log_flow: {group: Traffic}
  temperature: {label: Temperature, group: Weather, unit: °C}
  sky: {label: Sky, group: Weather}
  land_use: {group: Road}
  barrier: {label: Barrier, group: Road}
spacings_m: [500, 1000, 2000]
trees_m: [1000, 2000]
test_share: 0.35
fewest_events: 20
cart: {priors: data, prune: cv, folds: 5, min_leaf: 15, max_depth: 3}
resamples: 20
models: [logit]
sensitivity: {buffers_min: [0], windows_min: [60]}
"""
RESPONSIBILITY = """\
kind: responsibility
title: Made-up rulings
authors: [Road Safety Unit]
year: 2026
unit: cases
simulated: The rows are simulated.
seed: 9
inputs:
  cases: {path: data/cases.csv, source: Made-up rulings}
id_column: case
source_column: source
outcome: {column: ruling, label: Ruling, classes: {A: [A], E: [E], B: [B]}}
shares:
  A: {Driver: 100, Pedestrian: 0}
  E: {Driver: 50, Pedestrian: 50}
  B: {Driver: 0, Pedestrian: 100}
variables:
  crossing: {label: Location, levels: {At a crossing: [1], Elsewhere: [0]}}
  speeding: {label: Speed, levels: {Within limit: [0], Over limit: [1]}}
  phone: {label: Pedestrian's phone, levels: {Not in use: [0], In use: [1]}}
  lit: {label: Lighting, levels: {Good: [1], Poor: [0]}}
test_share: 0.3
network: {hidden: [2, 3], penalty: 0.5, restarts: 1, resampling: smote}
models: [logit, lda, knn, svm, cart, gbdt]
repeats: 1
bands: {match: 0.8, reliable: 0.7, unclear: 0.55}
relabelling: {rounds: 2, method: in-sample, within: [0.45, 0.7], use_for_predict: true}
coverage: 0.85
least_identical: 2
"""


def as_csv(columns, **options):
    return pd.DataFrame(columns).to_csv(index=False, lineterminator="\n", **options)


def contributors(rng, n=900):
    light = rng.choice([1, 2, 3, 9], n, p=[0.5, 0.2, 0.25, 0.05])
    age, road = rng.integers(18, 80, n), rng.choice(["urban", "rural", "ramp", "track"], n)
    log_odds = -1.5 + 1.4 * np.isin(light, [2, 3]) - 0.03 * (age - 45) + 0.5 * (road == "urban")
    fled = rng.random(n) < 1 / (1 + np.exp(-log_odds))
    psu = rng.integers(0, 40, n)
    crashes = {
        "fled": np.where(rng.random(n) < 0.02, 9, fled),
        "light": light,
        "road": road,
        "limit_mph": rng.choice([25, 35, 55], n),
        "age": np.where(rng.random(n) < 0.04, "n/a", age.astype(str)),
        # Mostly unknown for those who fled, so that the leakage screen flags it.
        "licence": np.where(
            rng.random(n) < np.where(fled, 0.9, 0.01), "n/a", rng.choice(["full", "learner"], n)
        ),
        "parked": (rng.random(n) < 0.03).astype(int),
        "day": rng.permutation(n),
        "weight": rng.uniform(5, 40, n).round(1),
        "stratum": psu // 10,
        "psu": psu,
    }
    cases = "light,road,limit_kmh,age\nDay,Rural,Low,70\nNight,Urban,High,20\n3,Other,Low,44.5\n"
    files = {"fled.yml": CONTRIBUTORS, "fled.qmd": DOCUMENT}
    return files | {"data/crashes.csv": as_csv(crashes, sep=";")}, cases


def spacing(rng, n=700):
    east, north, start = 500_000, 4_300_000, pd.Timestamp("2024-05-01")
    times = pd.date_range(start, periods=5 * 96, freq="15min")
    speed = rng.normal(88, 9, (2, len(times) // 8)).repeat(8, axis=1).round(1)
    counts = {
        "detector": np.repeat(["D1", "D2"], len(times)),
        "time": np.tile(times, 2),
        "speed": speed.ravel(),
        "vehicles": rng.integers(20, 60, speed.size),
        "heavy": rng.integers(0, 6, speed.size),
    }
    along, minute = rng.uniform(0, 8000, n), rng.integers(240, 5 * 1440, n)
    fast = speed[(along > 4000).astype(int), (minute - 30) // 15] > 90
    risk = np.select([fast & (along > 4000), fast], [0.9, 0.55], 0.1)
    crashes = {
        "x": (east + along).round(),
        "y": (north + rng.normal(0, 20, n)).round(),
        "time": start + pd.to_timedelta(minute, "min"),
        "severity": np.where(rng.random(n) < risk, rng.choice(["Serious", "Fatal"], n), "Slight"),
        "barrier": rng.choice(["Installed", "Absent"], n),
    }
    hours = times[::12]
    weather = {
        "station": np.repeat(["S1", "S2"], len(hours)),
        "time": np.tile(hours, 2),
        "temperature": rng.normal(20, 5, 2 * len(hours)).round(1),
        "sky": rng.choice(["Clear", "Rain"], 2 * len(hours)),
    }
    features = [
        {
            "type": "Feature",
            "properties": tags,
            "geometry": {
                "type": "Polygon",
                "coordinates": [[[w, 38.8], [e, 38.8], [e, 38.9], [w, 38.9], [w, 38.8]]],
            },
        }
        for w, e, tags in [
            (-3.01, -2.954, {"landuse": "farmland"}),
            (-2.954, -2.9, {"natural": "scrub"}),
        ]
    ]
    sites = [east + 2000, east + 6000]
    cases = (
        "mean_speed,log_flow,temperature,sky,land_use,barrier\n"
        "75,5,18,Clear,Farmland,Installed\n100,5.1,25,Rain,Wasteland,Absent\n"
        "98,4.9,15,Clear,Farmland,Absent\n"
    )
    return {
        "severity.yml": SPACING,
        "data/crashes.csv": as_csv(crashes),
        "data/detectors.csv": as_csv({"id": ["D1", "D2"], "x": sites, "y": north}),
        "data/counts.csv": as_csv(counts),
        "data/stations.csv": as_csv({"id": ["S1", "S2"], "x": sites, "y": north + 1500}),
        "data/weather.csv": as_csv(weather),
        "data/land_use.geojson": json.dumps({"type": "FeatureCollection", "features": features}),
    }, cases


def responsibility(rng, n=300):
    crossing, speeding, phone, lit = (rng.random((4, n)) < [[0.5], [0.3], [0.3], [0.6]]).astype(int)
    points = 2 * crossing + 1.2 * speeding - phone + rng.normal(0, 0.4, n)
    rulings = {
        "case": [f"case-{number}" for number in range(n)],
        "source": rng.choice(["Police", "Court"], n, p=[0.7, 0.3]),
        "ruling": np.array(["B", "E", "A"])[np.digitize(points, [0, 1.1])],
        "crossing": crossing,
        "speeding": speeding,
        "phone": phone,
        "lit": lit,
    }
    cases = "case,crossing,speeding,phone,lit\na,1,1,0,1\nb,0,0,1,0\nc,0,1,1,1\nd,1,,0,1\n"
    return {"rulings.yml": RESPONSIBILITY, "data/cases.csv": as_csv(rulings)}, cases


class Released:
    def __init__(self, checkout):
        self.checkout = checkout
        self.environment = os.environ | {"PYTHONPATH": str(checkout)}
        self.environment.pop("CRASHSTATS_DATA", None)

    def python(self, folder, *arguments):
        command = [sys.executable, *arguments]
        options = {"cwd": folder, "env": self.environment, "stdout": subprocess.PIPE}
        return subprocess.run(command, check=True, encoding="utf-8", **options).stdout

    def run(self, folder, *arguments):
        return self.python(folder, "-m", "crashstats", *arguments)

    def scaffold(self, folder, files):
        script = (
            "import crashstats, pathlib, crashstats.project.scaffold as s;"
            "s.scaffold(pathlib.Path(), {}); print(crashstats.__version__, crashstats.__file__)"
        )
        folder.mkdir()
        version, source = self.python(folder, "-c", script).strip().split(" ", 1)
        assert version == "0.1.0" and Path(source).is_relative_to(self.checkout)
        for name, text in files.items():
            (path := folder / "reports" / name).parent.mkdir(exist_ok=True)
            path.write_text(text, "utf-8")


def write_zip(path, members, private):
    with zipfile.ZipFile(path, "w") as written:
        for name, content in sorted(members.items()):
            assert not any(str(place).encode() in content for place in private), name
            written.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED, 9)


def record(released, project, cases, private):
    """Keep a project as `<study>.zip`, and what 0.1.0 says of it as `<study>.json`."""
    study = project.name
    manifest = json.loads((project / "tables" / study / "datapackage.json").read_text("utf-8"))
    assert '"crashstats": "0.1.0"' in json.dumps(manifest)
    members = {
        path.relative_to(project).as_posix(): path.read_bytes()
        for path in project.rglob("*")
        if path.is_file() and path.relative_to(project).parts[0] in KEPT
    }
    write_zip(FIXTURES / f"{study}.zip", members, private)
    exported = released.run(project, "export", study, "--to", "tex").split()
    answers = {
        "cite": released.run(project, "cite", study),
        "latex_tables": sorted(Path(path).stem for path in exported),
    }
    if cases:
        (project / "cases.csv").write_text(cases, "utf-8")
        answers |= {"cases": cases, "predict": released.run(project, "predict", study, "cases.csv")}
    text = json.dumps(answers, indent=2, ensure_ascii=False)
    (FIXTURES / f"{study}.json").write_text(text + "\n", "utf-8")


def main(checkout, scratch):
    released, private = Released(checkout), (checkout, scratch, sys.prefix)
    FIXTURES.mkdir(exist_ok=True)
    makers = {"fled": contributors, "severity": spacing, "rulings": responsibility}
    for seed, (study, make) in enumerate(makers.items()):
        files, cases = make(np.random.default_rng(seed))
        released.scaffold(project := scratch / study, files)
        released.run(project, "run", "--jobs", "1")
        record(released, project, cases, private)

    study = (checkout / "reports/replication.yml").read_text("utf-8")
    released.scaffold(project := scratch / "replication", {"replication.yml": study})
    shutil.copytree(checkout / "tables/replication", project / "tables/replication")
    record(released, project, None, private)

    whole = scratch / "archive.zip"
    released.run(scratch / "fled", "archive", "fled", "--with-data", "-o", whole)
    with zipfile.ZipFile(whole) as archive:
        kept = {n: archive.read(n) for n in archive.namelist() if not n.endswith(STRIPPED)}
    write_zip(FIXTURES / "archive.zip", kept, private)


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        main(Path(sys.argv[1]).resolve(), Path(folder).resolve())
