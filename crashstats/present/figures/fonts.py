"""Fonts for the labels that matplotlib's own has no glyphs for, such as Japanese or Thai ones."""

import logging
import unicodedata
import warnings
from contextlib import suppress
from functools import cache
from typing import TYPE_CHECKING

from crashstats.errors import CrashstatsWarning

if TYPE_CHECKING:
    from matplotlib.figure import Figure

FONT = "DejaVu Sans"  # ships with matplotlib, so every machine draws the same


def supply_glyphs(figure: Figure) -> None:
    """Give each label the installed fonts that it needs beside the theme's, or say which lack."""
    from matplotlib.font_manager import findfont
    from matplotlib.text import Text

    for axes in figure.axes:
        axes.get_xticklabels(), axes.get_yticklabels()  # ticks are made only when asked for
    labels = [text for text in figure.findobj(Text) if not text.get_text().isascii()]
    needed = {ord(c) for label in labels for c in label.get_text() if c.isprintable()}
    if lacking := frozenset(needed - _characters(findfont(FONT))):
        for label in labels:
            label.set_fontfamily([FONT, *_families(lacking)])


@cache
def _families(lacking: frozenset[int]) -> list[str]:
    """Return few fonts that have those characters between them, plain sans-serif ones first."""
    from matplotlib import font_manager

    files = sorted(
        font_manager.findSystemFonts(), key=lambda f: ("Sans" not in f, "Bold" in f, len(f), f)
    )
    # It would say of each bold label that such a font has no bold face.
    logging.getLogger("matplotlib.font_manager").setLevel(logging.ERROR)
    families = []
    while lacking:
        best = max(files, key=lambda file: len(lacking & _characters(file)), default=None)
        if best is None or not lacking & _characters(best):
            _warn(unicodedata.name(chr(max(lacking)), "other").split()[0].title())
            break
        font_manager.fontManager.addfont(best)  # its list is cached, and may lack a newer font
        families.append(font_manager.get_font(best).family_name)
        lacking -= _characters(best)
    return families


@cache
def _warn(script: str) -> None:
    """Say once, in place of matplotlib's warning for each glyph, what to install."""
    warnings.filterwarnings("ignore", "Glyph .* missing from|Matplotlib currently does not support")
    warnings.warn(
        f"No installed font has all the {script} characters of the figures' labels, which show as "
        "boxes. Install one, such as Noto Sans for that script (on Debian, fonts-noto-core and "
        "fonts-noto-cjk), and make the figures again.",
        CrashstatsWarning,
        stacklevel=2,
    )


@cache
def _characters(file: str) -> frozenset[int]:
    from matplotlib.ft2font import FT2Font

    with suppress(OSError, RuntimeError):
        if (font := FT2Font(file)).scalable:
            return frozenset(font.get_charmap())
    return frozenset()
