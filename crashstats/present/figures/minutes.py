"""How recorded crash times heap on round minutes."""

from typing import TYPE_CHECKING

import pandas as pd

from crashstats.present import formats
from crashstats.present.exhibits import Picture
from crashstats.present.figures.theme import GREY, PALETTE

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def heaped_share(minutes: pd.DataFrame) -> float:
    return float(minutes.n[minutes.minute % 30 == 0].sum() / minutes.n.sum())


def minutes_picture(minutes: pd.DataFrame) -> Picture:
    def draw(figure: Figure) -> None:
        axes = figure.subplots()
        colours = [PALETTE[1] if minute % 30 == 0 else PALETTE[0] for minute in minutes.minute]
        axes.bar(minutes.minute, 100 * minutes.n / minutes.n.sum(), color=colours, linewidth=0)
        axes.axhline(100 / 60, color=GREY, linewidth=0.8, linestyle="--")
        axes.set_xticks(range(0, 60, 5), [f":{minute:02}" for minute in range(0, 60, 5)])
        axes.set(xlabel="Recorded minute", ylabel="Crashes (%)", xlim=(-1, 60))

    share = f"{formats.percent(heaped_share(minutes))} of recorded times end in :00 or :30"
    caption = f"Minute of the recorded time: {share}. Exact times would follow the dashed line"
    return Picture(
        caption, f"Bars for the 60 minutes of the hour. {share}.", draw, (6.5, 2.0), ["minutes"]
    )
