import warnings

import pytest
from matplotlib import font_manager

from crashstats.present.exhibits import Picture
from crashstats.present.figures import fonts, theme


def bars(*labels):
    return Picture("", "", lambda figure: figure.subplots().barh(labels, 1), (3, 2))


def test_labels_use_an_installed_font_that_has_their_characters(tmp_path):
    if not any(ord("夜") in fonts._characters(file) for file in font_manager.findSystemFonts()):
        pytest.skip("needs a font with Japanese characters")
    with warnings.catch_warnings(action="error"):  # matplotlib warns of each glyph that it lacks
        theme.save(bars("昼間", "夜間"), tmp_path / "f.png")


def test_without_such_a_font_one_message_says_what_to_install(tmp_path, monkeypatch):
    monkeypatch.setattr(font_manager, "findSystemFonts", list)
    with warnings.catch_warnings(record=True, action="always") as said:
        theme.save(bars("กลางวัน", "ฝน"), tmp_path / "f.png")
    assert len(said) == 1 and "Thai characters" in str(said[0].message)
