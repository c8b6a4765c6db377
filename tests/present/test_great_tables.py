"""`.table()` holds named, unrounded numbers, and takes great-tables' own formatting."""

import pickle
import re
from math import inf, nan

import lxml.html
import numpy as np
import pytest
from great_tables import loc, style
from inference_cases import crashes
from markupsafe import Markup

import crashstats as cs
from crashstats.present import formats
from crashstats.present.exhibits import Column, Row, Table
from crashstats.present.numerals import parts_of
from crashstats.present.writers import html

VARIABLES = ["light", "wet", "speed"]
LIMITS = ["estimate", "conf_low", "conf_high"]
CALLS = {
    "describe": lambda data: cs.describe(data, "severe", VARIABLES, differences=True),
    "rates": lambda data: cs.describe(data, "severe", VARIABLES, percent="rate"),
    "spearman": lambda data: cs.spearman(data, "severe", VARIABLES),
    "odds_ratios": lambda data: cs.odds_ratios(data, "severe", VARIABLES),
    "multinomial_logit": lambda data: cs.multinomial_logit(data, "severity", VARIABLES),
    "stability": lambda data: cs.stability(data, "severe", VARIABLES, across="year"),
    "gbdt": lambda data: cs.gbdt(data, "severe", VARIABLES, trees=20),
    "compare": lambda data: cs.compare(data, "severe", VARIABLES, models=["logit", "cart"]),
}


def cells(gt):
    page = lxml.html.fromstring(gt.as_raw_html())
    rows = page.xpath("//tbody[@class='gt_table_body']/tr")
    return [[cell.text_content().replace("\xa0", " ") for cell in row] for row in rows]


def one_column(*texts, align="right"):
    rows = [Row([text]) for text in texts]
    return html.great_table(Table("", [Column("OR (95% CI)", align)], rows))


@pytest.mark.parametrize("name", CALLS)
def test_a_table_prints_its_layout_until_every_number_is_formatted_anew(name):
    result = CALLS[name](crashes())
    layout, gt = result.layout(), result.table()
    assert cells(gt) == [layout.cells(row) for row in layout.rows]
    numbers = list(gt._tbl_data.select_dtypes("number"))
    formatted = cells(gt.fmt_number(numbers, decimals=7))
    for before, after in zip(cells(gt), formatted, strict=True):
        assert after[0] == before[0]
        expected = [re.sub(r"[<>]?−?\d[\d,]*(\.\d+)?", "#", cell) for cell in before[1:]]
        assert [re.sub(r"−?\d[\d,]*\.\d{7}", "#", cell) for cell in after[1:]] == expected


def test_a_logits_table_holds_its_unrounded_odds_ratios_under_the_shared_names():
    fit = cs.logit(crashes(), "severe", VARIABLES)
    data = fit.table()._tbl_data
    assert list(data) == ["variable", "n", *LIMITS, "p_value"]
    expected = fit.tidy(exponentiate=True).query("variable == 'speed'")[[*LIMITS, "p_value"]]
    np.testing.assert_allclose(data[[*LIMITS, "p_value"]].tail(1), expected, rtol=1e-12)


def test_a_user_can_format_label_hide_and_style_columns_by_name():
    fit = cs.logit(crashes(), "severe", ["speed"])
    gt = (
        fit.table()
        .fmt_number(LIMITS, decimals=5)
        .cols_label(estimate="Mine")
        .cols_hide(["n", "p_value"])
        .tab_style(style.text(color="teal"), loc.body("estimate", lambda d: d.estimate > 0))
    )
    ratio, low, high = fit.tidy(exponentiate=True)[LIMITS].iloc[-1]
    assert cells(gt) == [["speed", ""], ["Per unit", f"{ratio:.5f} ({low:.5f} to {high:.5f})"]]
    page = lxml.html.fromstring(gt.as_raw_html())
    assert page.xpath("//th[@scope='col']/text()") == ["Variable", "Mine"]
    assert [cell.text[:7] for cell in page.xpath("//td[contains(@style, 'teal')]")] == [
        f"{ratio:.5f}"
    ]


def test_words_gaps_and_infinite_limits_outlast_a_users_format():
    gt = one_column("Reference", "", formats.number(nan), "† " + formats.estimate(2, 1, inf))
    printed = cells(gt.fmt_number(LIMITS, decimals=1))
    assert printed == [["Reference"], [""], ["—"], ["† 2.0 (1.0 to ∞)"]]


def test_a_lone_number_keeps_its_sign_and_each_row_its_own_decimals():
    gt = one_column(formats.percent(0.05), formats.count(5), formats.number(5))
    assert cells(gt) == [["5.0%"], ["5"], ["5.00"]]
    assert cells(gt.fmt_number("estimate", decimals=3)) == [["5.000%"], ["5.000"], ["5.000"]]


def test_an_empty_column_takes_a_numbers_format():
    assert cells(one_column("", "").fmt_number("estimate")) == [[""], [""]]


@pytest.mark.parametrize("text", ["<b>&amp;</b>", "{0} <<x>> {{< meta title >}}", "007"])
def test_a_users_text_stays_text(text):
    gt = one_column(text, align="left")
    assert cells(gt) == [[text]] and gt._tbl_data["estimate"][0] == text
    beside = one_column(text + formats.estimate(1, 0, 2, 0), text)
    assert cells(beside) == [[f"{text}1 (0 to 2)"], [text]]
    assert "{{<" not in gt.as_raw_html() + beside.as_raw_html()


def test_columns_with_one_label_or_none_get_names_of_their_own():
    columns = [Column(label) for label in ("<10", ">10", "10 2", "?", "Año, %")]
    gt = html.great_table(Table("", columns, [Row([formats.count(1)] * 5)]))
    assert list(gt._tbl_data) == ["10", "10_2", "10_2_2", "column", "año_percent"]


def test_formatted_text_survives_pickling_and_is_escaped_beside_markup():
    cell = formats.estimate(1.234, 1, 2)
    assert parts_of(pickle.loads(pickle.dumps(cell))) == parts_of(cell)
    assert formats.p_value(0) + Markup("<br>") == "&lt;0.001<br>"
