"""The forest plot of odds ratios."""

from dataclasses import dataclass
from functools import partial
from itertools import accumulate
from textwrap import wrap
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from crashstats.present.exhibits import Labels, Picture
from crashstats.present.figures.theme import GREY, MARKERS, PALETTE, wrapped
from crashstats.present.tables.odds_ratios import ODDS, Ratios, model_name
from crashstats.present.tables.variables import Record, grouped, level_label

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_ONE_PANEL, _FULLEST_PANEL = 42, 80  # lines of text
_WIDEST = 50.0  # intervals are cut at this ratio and its inverse, unless an estimate is beyond
_FARTHEST = 1000.0  # an estimate beyond this is drawn at the edge


@dataclass(frozen=True)
class _Line:
    """A variable's heading, which has no `level`, or one of its levels."""

    text: list[str]
    variable: str
    level: str | None = None


def forest_plot(frame: pd.DataFrame, labels: Labels, ratio: str = ODDS) -> Picture:
    """Return each model's odds ratios on a log scale, with a panel for each of many classes."""
    ratios = Ratios.of(frame)
    panels = [_lines(ratios, labels, 44)]
    if len(ratios.outcomes) > 2 and _height(narrow := _lines(ratios, labels, 30)) <= 56:
        panels = [narrow]
    if len(ratios.outcomes) == 1 and _height(panels[0]) > _ONE_PANEL:
        panels = _halved(_lines(ratios, labels, 26))
    cut = any(_height(lines) > _FULLEST_PANEL for lines in panels)
    panels = list(map(_fitting, panels))
    models = [model_name(model).lower() for model in ratios.models]
    far = (frame["estimate"] > _FARTHEST) | (frame["estimate"] < 1 / _FARTHEST)
    beyond = bool((far & (frame["role"] != "intercept")).any())
    low, high = _axis_limits(list(ratios.cells.values()))
    clipped = any(r["conf_low"] < low or r["conf_high"] > high for r in ratios.cells.values())
    caption = (
        f"{ratio.capitalize()}s for {labels.outcome}, with 95% confidence intervals, "
        "on a log scale. Each level is compared with the reference named in its heading."
        + _other_references(ratios, labels)
        + " An open marker is a level with separation."
        * (frame["status"] == "separated").any().item()
        + f" Ratios beyond {_FARTHEST:,.0f} or its inverse are drawn at the edge." * beyond
        + " An arrow marks an interval that runs past the axis." * clipped
        + " Not all levels fit: the table has the rest." * cut
    )
    alt = f"Forest plot of {', '.join(models)} {ratio}s for {len(ratios.levels)} variables."
    height = max(1, *map(_height, panels))
    inches = min(8.0, 1.1 + 0.19 * height)
    font = min(7.5, 0.85 * 72 * (inches - 1.1) / height)
    axis = ratio.capitalize() + f" against {frame['versus'].iloc[0]}" * (len(ratios.outcomes) > 1)
    draw = partial(_draw, ratios, panels, axis, font)
    return Picture(caption, alt, draw, (6.5, inches), ("odds_ratios",))


def _other_references(ratios: Ratios, labels: Labels) -> str:
    """Return a sentence for each model's reference that is not the one in the heading."""
    return "".join(
        f" But in the {model_name(model).lower()} model, that of {labels.name(name)} is {level}."
        for (model, outcome, name, level), record in ratios.cells.items()
        if outcome == ratios.outcomes[0]
        and record["status"] == "reference" != ratios.levels[name][level]["status"]
    )


def _lines(ratios: Ratios, labels: Labels, width: int) -> list[_Line]:
    broken = partial(wrap, width=width, max_lines=3, placeholder="…")
    lines = []
    for name in (name for names in grouped(ratios.levels, labels).values() for name in names):
        records = ratios.levels[name].values()
        against = [f" (vs {r['level']})" for r in records if r["status"] == "reference"]
        shown = [r for r in records if r["status"] not in ("reference", "empty")]
        if shown:
            lines.append(_Line(broken(labels.name(name) + "".join(against)), name))
            lines += [_Line(broken(level_label(r, labels)), name, r["level"]) for r in shown]
    return lines


def _fitting(lines: list[_Line]) -> list[_Line]:
    kept = [line for line, end in zip(lines, _ends(lines), strict=True) if end <= _FULLEST_PANEL]
    return kept[:-1] if kept and kept[-1].level is None else kept


def _ends(lines: list[_Line]) -> list[int]:
    return list(accumulate(len(line.text) for line in lines))


def _height(lines: list[_Line]) -> int:
    return sum(len(line.text) for line in lines)


def _halved(lines: list[_Line]) -> list[list[_Line]]:
    """Return two panels of near equal height, parted between variables where that can be done."""
    half, ends = _height(lines) / 2, _ends(lines)
    at = min(
        (at for at in range(1, len(lines)) if lines[at - 1].level is not None),
        key=lambda at: abs(ends[at - 1] - half) + 6 * (lines[at].level is not None),
    )
    heading = next(line for line in lines if line.variable == lines[at].variable)
    return [lines[:at], [heading] * (lines[at].level is not None) + lines[at:]]


def _draw(
    ratios: Ratios, panels: list[list[_Line]], axis: str, font: float, figure: Figure
) -> None:
    from matplotlib.lines import Line2D

    many = len(ratios.outcomes) > 1
    cells = [(outcome, lines) for outcome in ratios.outcomes for lines in panels]
    grid = figure.subplots(1, len(cells), squeeze=False)[0]
    for at, (axes, (outcome, lines)) in enumerate(zip(grid, cells, strict=True)):
        _log_axis(axes, list(ratios.cells.values()), 7 if len(cells) == 1 else 5 - 2 * many)
        _panel(axes, ratios, outcome, lines, font)
        axes.set_ylim(max(1, *map(_height, panels)), 0)
        axes.tick_params(axis="y", length=0, labelleft=not (many and at))
        if many:
            axes.tick_params(axis="x", labelsize=6, labelrotation=90 * (len(cells) > 4))
            axes.set_title(
                wrapped(outcome, max(64 // len(cells), *map(len, outcome.split()))),
                fontsize=7.5 if len(cells) < 4 else 6,
            )
    figure.supxlabel(axis, fontsize=8)
    if len(ratios.models) > 1:
        keys = [Line2D([], [], **_style(at), markersize=4) for at in range(len(ratios.models))]
        names = list(map(model_name, ratios.models))
        figure.legend(keys, names, loc="outside upper center", ncols=min(len(keys), 4))


def _style(at: int) -> dict[str, Any]:
    return {"color": PALETTE[at % len(PALETTE)], "marker": MARKERS[at % len(MARKERS)], "ls": ""}


def _panel(axes: Axes, ratios: Ratios, outcome: str, lines: list[_Line], font: float) -> None:
    middles = [end - len(line.text) / 2 for line, end in zip(lines, _ends(lines), strict=True)]
    axes.set_yticks(middles, ["\n".join(line.text) for line in lines], fontsize=font)
    for line, label, y in zip(lines, axes.get_yticklabels(), middles, strict=True):
        if line.level is None:
            label.set_fontweight("bold")
            axes.axhspan(y - len(line.text) / 2, y + len(line.text) / 2, color="#f2f2f2", lw=0)
    for at, model in enumerate(ratios.models):
        shift = 0.75 * ((at + 0.5) / len(ratios.models) - 0.5)
        points = [
            (y + shift, record)
            for line, y in zip(lines, middles, strict=True)
            if line.level is not None
            and (record := ratios.cells.get((model, outcome, line.variable, line.level)))
        ]
        _points(axes, points, _style(at), font * 0.42)
    axes.axvline(1, color=GREY, linewidth=0.6, zorder=1.5)
    axes.spines["left"].set_visible(False)


def _points(
    axes: Axes, points: list[tuple[float, Record]], style: dict[str, Any], size: float
) -> None:
    y = np.array([y for y, _ in points])
    value, low, high = (
        np.clip(np.array([record[key] for _, record in points], float), 1e-9, 1e9)
        for key in ("estimate", "conf_low", "conf_high")
    )
    open_ = np.array([record["status"] == "separated" for _, record in points], bool)
    value = np.clip(value, 1 / _FARTHEST, _FARTHEST)
    axes.hlines(y, low, high, color=style["color"], linewidth=0.7)
    left, right = axes.get_xlim()
    for edge, past, marker in ((left, low < left, "<"), (right, high > right, ">")):
        arrow: dict[str, Any] = style | {"marker": marker, "markersize": size, "markeredgewidth": 0}
        axes.plot(np.full(past.sum(), edge), y[past], **arrow, clip_on=False, in_layout=False)
    axes.plot(value[~open_], y[~open_], **style, markersize=size, markeredgewidth=0)
    axes.plot(value[open_], y[open_], **style, markersize=size, mfc="white", markeredgewidth=0.6)


def _axis_limits(records: list[Record]) -> tuple[float, float]:
    values = np.array([[r["estimate"], r["conf_low"], r["conf_high"]] for r in records], float)
    values[:, 1:] = np.clip(values[:, 1:], 1 / _WIDEST, _WIDEST)
    shown = np.clip([*values[~np.isnan(values)], 0.8, 1.25], 1 / _FARTHEST, _FARTHEST)
    margin = (shown.max() / shown.min()) ** 0.05
    return shown.min() / margin, shown.max() * margin


def _log_axis(axes: Axes, records: list[Record], most_ticks: int) -> None:
    low, high = _axis_limits(records)
    for base in (1.25, 2, 4, 10, 100, 1000):
        ticks = [base**power for power in range(-8, 9) if low <= base**power <= high]
        if len(ticks) <= most_ticks and (base > 1.25 or (low > 0.65 and high < 1.55)):
            break
    axes.set_xscale("log")
    axes.set_xlim(low, high)
    axes.set_xticks(ticks, [_tick_label(tick, base) for tick in ticks])
    axes.minorticks_off()


def _tick_label(tick: float, base: float) -> str:
    if tick < 1 and base in (2, 4):
        return f"1/{1 / tick:.0f}"
    return f"{tick:,.0f}" if tick > 9 else f"{tick:.3g}"
