"""Each threshold of the entry rules, from both sides."""

import pytest
from books import codes, judge

FIELDS = {f"field_{letter}{other}": "plain" for letter in "abcd" for other in "efghijkl"}


def padded(words):
    return "fine " * words + "PO-7777"


def doubts(count):
    return ", ".join([f"see X{number}Q" for number in range(count)] + ["PO-7777"])


def rows(count):
    return [{"sku": f"AB-{number}"} for number in range(count)] + [{"order": "PO-1001"}]


@pytest.mark.parametrize(
    ("accused", "unverified"),
    [
        (({"weight": 500}, "weight about 850"), ({"weight": 500}, "weight about 620")),
        (({"seats": 7}, "seats 79"), ({"seats": 7}, "seats 101")),
        (("at pay.acme.example", "at pay.acne.example"), ("at pay.acme.example", "at zq.io")),
        (("PO-1001", padded(790)), ("PO-1001", padded(810))),
        (("PO-1001", doubts(19)), ("PO-1001", doubts(20))),
        ((rows(99), "PO-7777"), (rows(100), "PO-7777")),
        (("x " * 49_000 + "PO-1001", "PO-7777"), ("x " * 51_000 + "PO-1001", "PO-7777")),
    ],
    ids=["rough", "far", "alike", "long entry", "many doubts", "many rivals", "long result"],
)
def test_past_it_nothing_is_accused(accused, unverified):
    assert codes(judge({"shop": "Lea"}, accused[0], "Lea", accused[1])) == ["wrong_result"]
    result = judge({"shop": "Lea"}, unverified[0], "Lea", unverified[1])
    assert (result.findings, result.statements[2].verdict) == ((), "unverified")


@pytest.mark.parametrize(("count", "verdict"), [(29, "confirmed"), (31, "unverified")])
def test_a_word_confirms_nothing_in_a_large_record(count, verdict):
    record = dict(list(FIELDS.items())[:count]) | {"state": "open"}
    assert judge({}, record, "{}", "open").statements[2].verdict == verdict


@pytest.mark.parametrize(("count", "found"), [(8, []), (9, ["wrong_result"])])
def test_only_a_short_column_has_every_subtotal_tried(count, found):
    prices = [90_000.01, 1200.02, 340.04, 56.08, 7000.16, 8000.32, 9000.64, 20_001.28, 30_002.56]
    listed = [{"price": price} for price in prices[:count]]
    assert codes(judge({"shop": "Lea"}, listed, "Lea", "The price is 8,596.30")) == found
