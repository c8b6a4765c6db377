import sys

from distributed import LocalCluster
from projects import contents_of, crashstats, make_project


def test_two_worker_processes_give_the_tables_of_one_process(tables, tmp_path):
    other = make_project(tmp_path / "other")
    settings = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
    with LocalCluster(n_workers=2, **settings) as cluster, cluster.get_client() as client:
        ran = crashstats(other, "run", "--scheduler", cluster.scheduler_address)
        worked = client.run(lambda: "crashstats.core.sample" in sys.modules)
    assert ran.code == 0, ran.err
    assert list(worked.values()) == [True, True]
    assert contents_of(other / "tables/small") == contents_of(tables)
