"""Figures that explain boosted trees: importance and partial dependence."""

from collections.abc import Sequence
from textwrap import wrap
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from crashstats.present import formats
from crashstats.present.exhibits import Labels, Picture
from crashstats.present.figures.theme import DIVERGING, GREY, PALETTE, wrapped

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_MOST_VARIABLES, _MOST_LEVELS, _FEW_ROWS = 30, 10, 10
_HALF = "Half log-odds"
_LIMITS = ["estimate", "conf_low", "conf_high"]


def importance_figure(importance: pd.DataFrame, labels: Labels) -> Picture:
    every = list(importance.loc[importance["metric"] == "gain", "variable"])
    names = every[:_MOST_VARIABLES]
    panels = {
        "gain": (100, "Share of split gain (%)"),
        "permutation": (1000, "Rise in test NLL when shuffled (× 1,000)"),
    }

    def draw(figure: "Figure") -> None:
        grid = figure.subplots(1, 2, sharey=True)
        for axes, color, (metric, (scale, title)) in zip(
            grid, PALETTE, panels.items(), strict=False
        ):
            scores = importance[importance["metric"] == metric].set_index("variable")
            _dots(axes, scale * scores.loc[names, _LIMITS], color)
            axes.axvline(0, color=GREY, linewidth=0.6)
            axes.set_xlabel(wrapped(title, 30))
        grid[0].set_yticks(range(len(names)), [_cut(labels.name(name), 40) for name in names])

    cut = f". The first {len(names)} variables are shown" if len(names) < len(every) else ""
    return Picture(
        f"{labels.outcome}: importance of variables in the boosted model, with 95% intervals{cut}",
        "Two dot charts of the variables in order of split gain: split gain, and permutation.",
        draw,
        (6.5, 0.9 + 0.19 * len(names)),
        ["importance"],
    )


def dependence_figure(dependence: pd.DataFrame, names: Sequence[str], labels: Labels) -> Picture:
    """Return a panel for each of `names`, on the paper's scale of half the log-odds."""
    own = [dependence[dependence["variable"] == name] for name in names]
    cut = any((rows["role"] != "number").sum() > _MOST_LEVELS for rows in own)
    own = [
        rows if _is_number(rows) else rows.nlargest(_MOST_LEVELS, "n").sort_index() for rows in own
    ]
    columns = min(2, len(names))
    lines = [6 if _is_number(rows) else max(3, len(rows)) for rows in own]
    heights = [0.21 * max(lines[at : at + columns]) for at in range(0, len(own), columns)]

    def draw(figure: "Figure") -> None:
        grid = figure.add_gridspec(len(heights), columns, height_ratios=heights)
        shown = pd.concat(own)[_LIMITS] / 2
        low, high = shown.min().min(), shown.max().max()
        scale = (low - 0.06 * (high - low) - 0.01, high + 0.06 * (high - low) + 0.01)
        for at, (name, rows) in enumerate(zip(names, own, strict=True)):
            axes = figure.add_subplot(grid[divmod(at, columns)])
            axes.set_title(_cut(labels.name(name), 34))
            if _is_number(rows):
                _curve(axes, rows)
                axes.set(ylim=scale, ylabel=_HALF, xlabel=_cut(labels.with_unit(name), 34))
            else:
                _dots(axes, rows[_LIMITS] / 2, PALETTE[0])
                levels = [_broken(level, 22) for level in rows["level"]]
                tight = {"fontsize": 6.5, "linespacing": 0.85} if "\n" in "".join(levels) else {}
                axes.set_yticks(range(len(rows)), levels, minor=False, **tight)
                axes.set(xlim=scale, xlabel=_HALF)
                axes.locator_params("x", nbins=3)

    return Picture(
        f"{labels.outcome}: partial dependence on the most important variables, as half the "
        "log-odds, with 95% intervals. All panels have the same scale"
        + ". The ten commonest levels are shown"
        * cut,
        f"Partial dependence on {formats.series(map(labels.name, names))}.",
        draw,
        (6.5 if columns > 1 else 4, min(8, sum(heights) + 0.7 * len(heights))),
        ["dependence"],
    )


def pairs_figure(pairs: pd.DataFrame, labels: Labels) -> Picture:
    """Return a heat map of each pair's joint partial dependence, on one colour scale."""
    tables = [_pair_tables(rows) for _, rows in pairs.groupby(["variable", "other"], sort=False)]
    heights = [0.2 * len(values) for values, _ in tables]
    centre = np.average(pairs["half_log_odds"], weights=pairs["n"] + 1e-9)
    thin = f". A value in parentheses rests on fewer than {_FEW_ROWS} training rows"
    reach = max(0.05, (pairs["half_log_odds"] - centre).abs().max())

    def draw(figure: "Figure") -> None:
        grid = figure.subplots(len(tables), squeeze=False, height_ratios=heights)[:, 0]
        for axes, (values, counts) in zip(grid, tables, strict=True):
            _heat(axes, values, counts, centre, reach)
            axes.set_title(
                f"{_cut(labels.with_unit(values.index.name), 34)} (rows) by "
                f"{_cut(labels.with_unit(values.columns.name), 34)}",
                fontsize=8,
            )

    return Picture(
        f"{labels.outcome}: joint partial dependence on pairs of variables, as half the log-odds. "
        "Red is above the average and blue below"
        + thin * bool((pairs["n"] < _FEW_ROWS).any())
        + ". At most ten levels are shown" * any(_MOST_LEVELS in t.shape for t, _ in tables),
        "Heat maps of the model's half log-odds for each combination of two variables' values.",
        draw,
        (6.5, min(8, sum(heights) + 0.65 * len(heights))),
        ["pair_dependence"],
    )


def _dots(axes: "Axes", limits: pd.DataFrame, color: str) -> None:
    y = np.arange(len(limits))
    axes.hlines(y, limits["conf_low"], limits["conf_high"], color=color, linewidth=1)
    axes.plot(limits["estimate"], y, "o", color=color, markersize=3.5)
    axes.set_ylim(len(limits) - 0.5, -0.5)
    axes.grid(axis="y", color="#ececec", linewidth=0.5)


def _curve(axes: "Axes", rows: pd.DataFrame) -> None:
    known = rows[rows["role"] == "number"]
    x, half = known["value"], known[_LIMITS] / 2
    axes.fill_between(x, half["conf_low"], half["conf_high"], color=PALETTE[0], alpha=0.2, lw=0)
    axes.plot(x, half["estimate"], "o-", color=PALETTE[0], markersize=2, linewidth=1)
    for row in rows[rows["role"] == "unknown"].itertuples():
        axes.axhline(row.estimate / 2, color=GREY, linestyle="--", linewidth=0.8, label=row.level)
        axes.legend()


def _pair_tables(rows: pd.DataFrame) -> tuple[pd.DataFrame, np.ndarray]:
    """Return the values and row counts, with the variable that has fewer values down the side."""
    down, across = (
        pd.Index(
            [
                _value(value) if pd.isna(level) else level
                for level, value in rows[[f"{p}level", f"{p}value"]].drop_duplicates().to_numpy()
            ],
            name=rows[name].iloc[0],
        )
        for name, p in (("variable", ""), ("other", "other_"))
    )
    values, counts = (rows[c].to_numpy().reshape(len(down), -1) for c in ("half_log_odds", "n"))
    table = pd.DataFrame(values, down, across)
    return (table.T, counts.T) if len(down) > len(across) else (table, counts)


def _heat(axes: "Axes", values: pd.DataFrame, counts: np.ndarray, mid: float, reach: float) -> None:
    limits = (mid - reach, mid + reach)
    axes.pcolormesh(values.to_numpy(), cmap=DIVERGING, edgecolors="white", lw=0.5, clim=limits)
    for (row, column), value in np.ndenumerate(values.to_numpy()):
        text = formats.number(value, 2)
        text = f"({text})" if counts[row, column] < _FEW_ROWS else text
        color = "white" if abs(value - mid) > 0.6 * reach else "black"
        axes.text(column + 0.5, row + 0.5, text, ha="center", va="center", color=color, size=6.5)
    rows, columns = values.shape
    across = [_broken(text, 84 // columns, 3) for text in values.columns]
    axes.set_xticks(np.arange(columns) + 0.5, across, fontsize=7 if columns < 7 else 6)
    axes.set_yticks(np.arange(rows) + 0.5, [_cut(text, 26) for text in values.index], fontsize=7)
    axes.invert_yaxis()
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)


def _is_number(rows: pd.DataFrame) -> bool:
    return bool((rows["role"] == "number").any())


def _value(number: float) -> str:
    return f"{number:.0f}" if abs(number) >= 1e5 else f"{number:.5g}".replace("-", "−")


def _cut(text: str, width: int) -> str:
    return text if len(text) <= width else text[: width - 1].rstrip() + "…"


def _broken(text: str, width: int, lines: int = 2) -> str:
    wrapped = wrap(text, width, max_lines=lines, placeholder="…", break_long_words=False)
    return "\n".join(_cut(line, width + 3) for line in wrapped)
