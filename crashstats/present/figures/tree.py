"""A classification tree, drawn with matplotlib alone."""

from dataclasses import dataclass
from functools import partial
from textwrap import wrap
from typing import TYPE_CHECKING, Any

import pandas as pd

from crashstats.present import formats
from crashstats.present.exhibits import Labels, Picture
from crashstats.present.figures.theme import GREY, PALETTE
from crashstats.present.rules import condition_words

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_PAGE = (6.5, 7.5)
_MOST_ACROSS = 7  # leaves that fit side by side; a larger tree grows from left to right
_FONT = 6.2
_LINE, _LETTER = 0.104, 0.052  # inches, at that size


@dataclass(frozen=True)
class _Layout:
    """Each node's lines of text, and its box's centre and size, in inches from the top left."""

    text: dict[int, tuple[list[str], list[str]]]
    centre: dict[int, tuple[float, float]]
    box_width: float
    box_heights: dict[int, float]
    height: float
    downwards: bool


def tree_picture(nodes: pd.DataFrame, node_classes: pd.DataFrame, labels: Labels) -> Picture:
    """Return the tree, or as many of its top levels as fit on a page."""
    depth = full_depth = int(nodes.node.max()).bit_length()
    nodes = nodes.assign(or_unknown=nodes.n_unknown > 0)
    while True:
        top = nodes[nodes.node < 2**depth]
        layout = _lay_out(top, node_classes, labels)
        if depth <= 2 or (layout.height <= _PAGE[1] and layout.box_width >= 0.7):
            break
        depth -= 1
    caption = (
        f"Classification tree for {labels.outcome}. Each box has the condition that leads to it, "
        "the observed share and the number of rows. Colour is the class under the priors, and is "
        "deeper where it is surer. Leaves have a heavy border and their number"
    )
    if depth < full_depth:
        caption += f". Only the first {depth - 1} of its {full_depth - 1} levels are drawn"
    leaves = int(nodes.leaf.sum())
    alt = f"A tree with {leaves} leaves." if leaves > 1 else "A tree with no split."
    if leaves > 1:
        alt += f" Its first split is on {labels.name(nodes.variable.iloc[1])}."
    draw = partial(_draw, top, node_classes, layout)
    return Picture(caption, alt, draw, (_PAGE[0], layout.height + 0.3))


def _lay_out(nodes: pd.DataFrame, node_classes: pd.DataFrame, labels: Labels) -> _Layout:
    numbers = set(nodes.node)
    ends = sorted((node for node in numbers if 2 * node not in numbers), key=bin)
    downwards, levels = len(ends) <= _MOST_ACROSS, max(numbers).bit_length()
    across = _PAGE[0] / (len(ends) if downwards else levels)
    width = min(across - (0.05 if downwards else 0.12), 1.5)
    text = {
        node.node: _text(node, node_classes, labels, int(width / _LETTER))
        for node in nodes.itertuples()
    }
    heights = {node: _LINE * len(head + body) + 0.06 for node, (head, body) in text.items()}
    down = max(heights.values()) + 0.22
    room = [across if downwards else heights[end] + 0.1 for end in ends]
    place = {end: sum(room[:at]) + room[at] / 2 for at, end in enumerate(ends)}
    for node in sorted(numbers - set(ends), reverse=True):
        place[node] = (place[2 * node] + place[2 * node + 1]) / 2
    level = {n: (n.bit_length() - 0.5) * (down if downwards else across) for n in numbers}
    centre = {n: (place[n], level[n]) if downwards else (level[n], place[n] + 0.06) for n in level}
    height = down * levels if downwards else sum(room) + 0.06
    return _Layout(text, centre, width, heights, height, downwards)


def _text(
    node: Any, node_classes: pd.DataFrame, labels: Labels, letters: int
) -> tuple[list[str], list[str]]:
    classes = node_classes[node_classes.node == node.node].set_index("level")
    level = classes.index[1] if len(classes) == 2 else node.predicted
    head = "All" if node.node == 1 else condition_words([node], labels)
    share = f"{formats.percent(classes.share[level])} {level}"
    size = f"n = {formats.count(node.n)}"
    body = [*wrap(share, letters, max_lines=2, placeholder="…"), size]
    return (
        wrap(head, letters, break_long_words=False, max_lines=5, placeholder="…"),
        [f"{share}, {size}"] if len(share + size) + 2 <= letters else body,
    )


def _draw(nodes: pd.DataFrame, node_classes: pd.DataFrame, layout: _Layout, figure: Figure) -> None:
    from matplotlib.colors import to_rgb
    from matplotlib.patches import Patch

    figure.set_layout_engine("none")
    foot = 0.3 / (layout.height + 0.3)
    axes = figure.add_axes((0, foot, 1, 1 - foot), xlim=(0, _PAGE[0]), ylim=(layout.height, 0))
    axes.set_axis_off()
    classes = list(node_classes.level.unique())
    adjusted = node_classes.set_index(["node", "level"]).adjusted

    def tint(level: str, strength: float) -> tuple[float, float, float]:
        colour = to_rgb(PALETTE[classes.index(level) % len(PALETTE)])
        red, green, blue = (1 - strength * (1 - part) for part in colour)
        return red, green, blue

    for node in nodes.itertuples():
        sure = (adjusted[node.node, node.predicted] - 1 / len(classes)) / (1 - 1 / len(classes))
        _box(axes, node, layout, tint(node.predicted, 0.06 + 0.5 * sure))
        if node.node > 1:
            _branch(axes, layout.centre[node.node // 2], layout.centre[node.node], layout.downwards)
    called = [level for level in classes if level in set(nodes.predicted)]
    keys = [Patch(facecolor=tint(level, 0.45), edgecolor=GREY, label=level) for level in called]
    figure.legend(handles=keys, loc="lower center", ncols=len(keys))


def _box(axes: Axes, node: Any, layout: _Layout, colour: Any) -> None:
    from matplotlib.patches import FancyBboxPatch

    (x, y), width, height = (
        layout.centre[node.node],
        layout.box_width,
        layout.box_heights[node.node],
    )
    border: dict[str, Any] = {"ec": "black", "lw": 1.0} if node.leaf else {"ec": GREY, "lw": 0.5}
    corner = (x - width / 2, y - height / 2)
    style = "round,pad=0,rounding_size=0.05"
    axes.add_patch(FancyBboxPatch(corner, width, height, style, fc=colour, zorder=2, **border))
    head, body = layout.text[node.node]
    top = y - _LINE * (len(head + body) - 1) / 2
    for index, line in enumerate(head + body):
        slant = "normal" if index < len(head) else "italic"
        axes.text(x, top + _LINE * index, line, ha="center", va="center", size=_FONT, style=slant)
    if node.leaf:
        axes.text(x + width / 2, corner[1] - 0.01, node.node, ha="right", va="bottom", size=5.5)


def _branch(
    axes: Axes, start: tuple[float, float], end: tuple[float, float], downwards: bool
) -> None:
    x, y = (start[0] + end[0]) / 2, (start[1] + end[1]) / 2
    bends = [(start[0], y), (end[0], y)] if downwards else [(x, start[1]), (x, end[1])]
    axes.plot(*zip(start, *bends, end, strict=True), color=GREY, lw=0.7, zorder=1)
