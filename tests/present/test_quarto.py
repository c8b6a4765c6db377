import sysconfig

import pytest

from crashstats.errors import RenderError
from crashstats.present import quarto


@pytest.fixture
def machine(tmp_path, monkeypatch):
    """A machine with no Quarto, an empty cache, and a channel that has no packages."""
    for folder in ("path", "environment", "channel"):
        (tmp_path / folder).mkdir()
    monkeypatch.setenv("PATH", str(tmp_path / "path"))
    monkeypatch.setenv("CRASHSTATS_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("CRASHSTATS_QUARTO_CHANNEL", (tmp_path / "channel").as_uri())
    monkeypatch.setattr(sysconfig, "get_path", lambda _: str(tmp_path / "environment"))
    return tmp_path


def find():
    return quarto.find_quarto.__wrapped__()


def pretend_quarto(folder, version):
    (path := folder / "quarto").write_text(f"#!/bin/sh\necho {version}\n")
    path.chmod(0o755)
    return path


@pytest.mark.parametrize("folder", ["path", "environment"])
def test_a_users_own_quarto_is_used(machine, folder):
    own = pretend_quarto(machine / folder, "1.10.2")
    assert find() == own


def test_with_an_old_quarto_and_no_download_the_message_says_what_to_do(machine):
    pretend_quarto(machine / "path", "1.3.450")
    with pytest.raises(RenderError, match=r"Install Quarto .* on your PATH"):
        find()


def test_an_install_that_was_cut_off_is_made_again_and_then_kept(machine, monkeypatch):
    installs = []

    def install(prefix):
        installs.append(prefix.exists())
        (prefix / "bin").mkdir(parents=True)
        if len(installs) == 1:
            raise KeyboardInterrupt
        pretend_quarto(prefix / "bin", quarto.PINNED)

    monkeypatch.setattr(quarto, "_install", install)
    with pytest.raises(KeyboardInterrupt):
        find()
    assert quarto._version(find()) == quarto._version(find()) == (1, 9)
    assert installs == [False, False]
