import pytest

import crashstats as cs


@pytest.fixture
def read(tmp_path):
    def save_and_read(content, name="crashes.csv", **options):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return cs.read_table(tmp_path / name, **options)

    return save_and_read
