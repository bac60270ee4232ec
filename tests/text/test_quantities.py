from decimal import Decimal

import pytest

from citescout.text.quantities import decimal_mark, first_number, read_date, read_quantity


@pytest.mark.parametrize(
    ("text", "mark", "value", "unit"),
    [
        ("1,234.50", ".", "1234.5", ""),
        ("1.234,50 €", ",", "1234.5", "€"),
        ("12,34,567", ".", "1234567", ""),
        ("1\u202f234,5", ",", "1234.5", ""),
        ("CHF 1'200", ".", "1200", "CHF"),
        ("12%", ".", "12", "%"),
        ("(3.5)%", ".", "-3.5", "%"),
        ("$ (1,200)", ".", "-1200", "$"),
        ("−7", ".", "-7", ""),
        ("450,00-", ",", "-450", ""),
        ("80,-", ",", "80", ""),
        ("$1.2m", ".", "1200000", "$"),
        ("3 million USD", ".", "3000000", "$"),
        ("2.5kg", ".", "2.5", "kg"),
        ("40 km", ".", "40", "km"),
        ("1.5e3", ".", "1500", ""),
        ("17*", ".", "17", ""),
        ("17²", ".", "17", ""),
        ("3rd", ".", "3", ""),
    ],
)
def test_an_amount_is_read_however_it_is_written(text, mark, value, unit):
    assert read_quantity(text, mark) == (Decimal(value), unit)


@pytest.mark.parametrize(
    "text", ["", "about 40", "10-12", "3–1", "1.2.3", "12B", "<5", "1:49.17", "(4", "3,5", "A7"]
)
def test_what_is_only_partly_a_number_is_none(text):
    assert read_quantity(text) is None


def test_the_first_number_of_a_text():
    texts = ["5 games (2 at home)", "PE-12", "down to -3.5", "none"]
    assert list(map(first_number, texts)) == [5, 12, -3.5, None]


def test_a_cell_may_show_its_decimal_mark():
    texts = ["1,5", "1.000.000", "0.125", "1,234.5", "1.234", "12"]
    assert list(map(decimal_mark, texts)) == [",", ",", ".", ".", "either", None]


@pytest.mark.parametrize(
    ("text", "iso"),
    [
        ("2024-03-07", "2024-03-07"),
        ("2024-03-07T09:30:00Z", "2024-03-07 09:30:00"),
        ("7.3.2024", "2024-03-07"),
        ("07/03/2024 2:05 PM", "2024-03-07 14:05"),
        ("7 March 1918", "1918-03-07"),
        ("Sept. 20, 2011", "2011-09-20"),
        ("7. März 2024", "2024-03-07"),
        ("7-Mar-98", "1998-03-07"),
        ("March 2024", "2024-03"),
        ("31.02.2024", None),
        ("Model 2024", None),
        ("1.2.10", None),
    ],
)
def test_a_date_becomes_iso(text, iso):
    assert read_date(text) == iso
