import pytest
from study_files import bundled, loaded, sample_of

import crashstats as cs
from crashstats.data.examples.hit_and_run import TABLE_1, TABLE_3
from crashstats.descriptive.describe import describe


@pytest.fixture(scope="module")
def sample(tmp_path_factory):
    folder = tmp_path_factory.mktemp("cache")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("CRASHSTATS_CACHE", str(folder))
        study = bundled("example-hit-and-run")
        return sample_of(loaded(study, folder))


def test_the_pipeline_gives_back_table_3(sample):
    counts = describe(sample)
    assert (len(sample), sample.y.sum()) == (54_187, 5_944)
    for variable, printed in TABLE_3.items():
        rows = counts[(counts["variable"] == variable) & (counts["role"] == "level")]
        assert list(zip(rows["n"], rows["events"], strict=True)) == list(printed.values())
    unknown = counts[counts["role"] == "unknown"]
    assert unknown[["variable", "n", "events"]].to_numpy().tolist() == [["VC", 810, 0]]


def test_the_pipeline_gives_back_all_of_table_1_but_road_surface(sample):
    rows = sample.predictors.assign(HR=sample.y)
    found = cs.spearman(rows, "HR").tidy().set_index("variable")[["estimate", "p_value"]].round(3)
    differing = [name for name, printed in TABLE_1.items() if tuple(found.loc[name]) != printed]
    assert (len(TABLE_1), differing) == (15, ["VC"])
    assert found.loc["VC", "estimate"] == pytest.approx(0.02, abs=0.005)
