from math import inf, nan

import pytest
from hypothesis import given
from hypothesis import strategies as st

from crashstats.present import formats


@pytest.mark.parametrize(
    ("printed", "expected"),
    [
        (formats.number(0.125), "0.13"),
        (formats.number(-0.125), "−0.13"),
        (formats.number(2.675), "2.68"),
        (formats.number(2.5, 0), "3"),
        (formats.number(-0.004), "0.00"),
        (formats.number(-0.0), "0.00"),
        (formats.number(1234567.891), "1,234,567.89"),
        (formats.number(nan), "—"),
        (formats.number(None), "—"),
        (formats.number(-inf), "−∞"),
        (formats.count(54187), "54,187"),
        (formats.percent(0.285, 0), "29%"),
        (formats.significant(0.0012345), "0.00123"),
        (formats.significant(12345), "12,345"),
        (formats.ratio(0.0224), "0.022"),
        (formats.ratio(0.0999), "0.10"),
        (formats.p_value(0.00099), "<0.001"),
        (formats.p_value(0), "<0.001"),
        (formats.p_value(0.001), "0.001"),
        (formats.p_value(1), ">0.999"),
        (formats.p_value(nan), "—"),
        (formats.estimate(-1, -2, 0.5), "−1.00 (−2.00 to 0.50)"),
        (formats.estimate(1, nan, nan), "1.00"),
        (formats.series("abc"), "a, b and c"),
        (formats.series([]), ""),
    ],
)
def test_numbers_print_as_a_journal_sets_them(printed, expected):
    assert printed == expected


@given(st.floats(-1e15, 1e15), st.integers(0, 3))
def test_a_printed_number_reads_back_within_half_its_last_digit(value, digits):
    printed = formats.number(value, digits)
    read = float(printed.replace("−", "-").replace(",", ""))
    assert abs(read - value) <= 0.5 * 10**-digits + 1e-11 * abs(value)
    assert printed.startswith("−") == (read < 0)
