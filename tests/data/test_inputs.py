import gzip
import subprocess
import sys
from hashlib import sha256

import pytest
from nhtsa_zips import write_zip
from pydantic import ValidationError

import crashstats as cs
from crashstats.data import limits, nhtsa
from crashstats.data.inputs import Input, check_checksum, locate
from crashstats.data.search import Search
from crashstats.errors import MissingInputError

CONTENT = b"a,b\n1,2\n" * 1000
SHA = sha256(CONTENT).hexdigest()


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("CRASHSTATS_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture
def server(server):
    server.content = CONTENT
    return server


def test_the_first_folder_that_has_the_files_is_used(tmp_path):
    for name in ("data/2.csv", "data/1.csv", "later/1.csv", "data/[x].csv"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    folders = Search(tmp_path / "later", tmp_path / "data", wins=True)

    def found(path):
        return locate("crashes", Input(path=path), folders, download=False)

    assert found("?.csv") == [tmp_path / "data/1.csv", tmp_path / "data/2.csv"]
    assert found("[x].csv") == [tmp_path / "data/[x].csv"]
    assert found(str(tmp_path / "later/*.csv")) == [tmp_path / "later/1.csv"]
    assert found("../elsewhere/2.csv") == [tmp_path / "data/2.csv"]
    with pytest.raises(MissingInputError, match=r'"crashes" \(3.csv\).*CRASHSTATS_DATA'):
        found("3.csv")


def test_a_changed_file_is_refused_with_the_way_to_accept_it(tmp_path):
    spec = Input(path="c.csv", sha256=SHA.upper())
    check_checksum("crashes", spec, tmp_path / "c.csv", SHA)
    with pytest.raises(cs.CrashstatsError, match=f"re-release.*sha256: {'0' * 64}"):
        check_checksum("crashes", spec, tmp_path / "c.csv", "0" * 64)


def test_an_example_is_written_once_and_then_found_without_pandas():
    spec = Input(path="crashes.csv", example="hit-and-run")
    [path] = locate("crashes", spec, Search(), download=False)
    code = (
        "import sys; from crashstats.data.inputs import Input, Search, locate;"
        "spec = Input(path='crashes.csv', example='hit_and_run');"
        "print(*locate('c', spec, Search(), download=False));"
        "print('pandas' in sys.modules)"
    )
    shown = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    assert shown.stdout.splitlines() == [str(path), "False"]
    assert list(path.parent.parent.iterdir()) == [path.parent]
    with pytest.raises(cs.CrashstatsError, match='Did you mean "hit_and_run"'):
        locate("crashes", Input(path="crashes.csv", example="hit_n_run"), Search(), download=False)


def test_a_file_is_downloaded_only_when_asked_and_only_once(server):
    spec = Input(path="year/c.csv", url=f"{server.url}/c", sha256=SHA)
    with pytest.raises(MissingInputError, match="To download it"):
        locate("crashes", spec, Search(), download=False)
    assert server.asked == []
    [path] = locate("crashes", spec, Search(), download=True)
    assert (path.name, path.read_bytes()) == ("c.csv", CONTENT)
    assert locate("crashes", spec, Search(), download=False) == [path]
    assert server.asked == ["/c"]


@pytest.mark.parametrize(
    ("address", "checksum", "most_bytes", "message"),
    [
        ("/cut", None, 10**6, "cut off"),
        ("/gone", None, 10**6, "404"),
        ("/c", "0" * 64, 10**6, f"re-release.*{SHA}"),
        ("/c", None, 10, "limit"),
    ],
)
def test_a_failed_download_leaves_nothing(
    server, cache, monkeypatch, address, checksum, most_bytes, message
):
    monkeypatch.setattr(limits, "MAX_BYTES", most_bytes)
    spec = Input(path="c.csv", url=server.url + address, sha256=checksum)
    with pytest.raises(cs.CrashstatsError, match=message):
        locate("crashes", spec, Search(), download=True)
    assert list((cache / "downloads").iterdir()) == []


@pytest.mark.parametrize(("name", "layers"), [("c.csv", 1), ("c.csv.gz", 1), ("c.csv.gz", 2)])
def test_a_download_that_is_served_as_gzip_keeps_its_published_checksum(server, name, layers):
    packed = gzip.compress(CONTENT)
    published = packed if name.endswith(".gz") else CONTENT
    server.content = gzip.compress(packed) if layers == 2 else packed
    spec = Input(path=name, url=f"{server.url}/encoded", sha256=sha256(published).hexdigest())
    [path] = locate("crashes", spec, Search(), download=True)
    assert path.read_bytes() == published


def test_only_web_addresses_are_accepted(tmp_path):
    with pytest.raises(ValidationError, match="url"):
        Input(path="c.csv", url=(tmp_path / "c.csv").as_uri())


def test_a_crss_year_is_downloaded_checked_and_merged(server, tmp_path, monkeypatch):
    server.content = write_zip(tmp_path / "made.zip", crashes=40).read_bytes()
    monkeypatch.setattr(nhtsa, "CRSS_URL", server.url + "/{year}.zip")
    with pytest.raises(cs.CrashstatsError, match=r"re-release.*path"):
        cs.read_nhtsa(2021)
    monkeypatch.setitem(nhtsa.CRSS_SHA256, 2021, sha256(server.content).hexdigest())
    assert len(cs.read_nhtsa(2021)) == 40
    with pytest.raises(cs.CrashstatsError, match="2016 to 2024"):
        cs.read_nhtsa(2015)
    assert server.asked == ["/2021.zip"] * 2


def test_a_shapefiles_attributes_are_among_its_inputs(tmp_path):
    for name in ("land.shp", "land.dbf", "land.prj", "land.txt", "other.dbf"):
        (tmp_path / name).touch()
    found = locate("land", Input(path="land.shp"), Search(tmp_path), download=False)
    assert [file.name for file in found] == ["land.shp", "land.dbf", "land.prj"]
