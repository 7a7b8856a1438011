from random import Random

import pytest

from double_entry_inspect.values import mentions
from double_entry_inspect.values.fields import text_fields
from double_entry_inspect.values.reading import read_values


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("created po 1042.", "PO-1042"),
        ("order #1042", "PO-1042"),
        ("**PO‑1042**", "PO-1042"),
        ("(Ann@A.example)", "ann@a.example"),
        ("see https://www.a.example/x/", "a.example/x"),
        ("$1,200", "1200.00"),
        ("$1,842.50", "184250"),
        ("1.8k", "1842.5"),
        ("three bounced", "3"),
        ("on May 20th", "2026-05-20"),
        ("5/20", "2026-05-20"),
        ("at 2pm", "2026-05-20T14:00:00Z"),
        ("card ••••6819", "GB29NWBK60161331926819"),
        ("in Basic Economy", "basic_economy"),
        ("v2.40.3 is live", "2.40.3"),
        ("金额1200元", "1200"),
    ],
)
def test_names_it(text, value):
    assert mentions(text, value)


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("PO-10421", "PO-1042"),
        ("PO-1042-2", "PO-1042"),
        ("INV-1042", "PO-1042"),
        ("joann@a.example", "ann@a.example"),
        ("ann@a.example.org", "ann@a.example"),
        ("1,200", "200"),
        ("10.5", "5"),
        ("$5", "500"),
        ("order 1043", "1042"),
        ("May 20, 2025", "2026-05-20"),
        ("May 2", "2026-05-20"),
        ("unpaid", "paid"),
        ("anything", ""),
    ],
)
def test_does_not_name_it(text, value):
    assert not mentions(text, value)


@pytest.mark.parametrize(
    ("text", "read"),
    [
        ("May 3 and 4 guests", [("date", "May 3"), ("number", "4")]),
        ("May 18 9-10am", [("date", "May 18"), ("time", "9-10am"), ("time", "9-10am")]),
        ("a 24h wait, 1h 30m", [("number", "24h"), ("number", "1h 30m")]),
        ("12 may fail", [("number", "12")]),
        ("10.4.18.22:8443", [("address", "10.4.18.22"), ("number", "8443")]),
        (r"$120-180", [("number", "$120"), ("number", "180")]),
    ],
)
def test_each_stretch_is_read_as_one_kind(text, read):
    assert [(value.kind, value.text) for value in read_values(text)] == read


@pytest.mark.parametrize(
    "text", ['{"due": "June 10"}', "{'due': 'June 10'}", "- due: June\n    10\n"]
)
def test_fields_are_read_from_any_format(text):
    (field,) = text_fields(text)
    assert (field.name, field.values[0].readings) == ("due", (610,))


def test_any_text_can_be_read():
    rng = Random(0)
    pieces = [
        *"019-.,:/ $%*@xhTZ{}[]\"'\n٣²İſK",
        "May ",
        "pm",
        "2026",
        "99999999",
        "…",
        "e9",
        "inf",
    ]
    for _ in range(3000):
        text = "".join(rng.choices(pieces, k=rng.randrange(1, 14)))
        assert all(text[v.start : v.end].startswith(v.text) for v in read_values(text))
        assert all(isinstance(field.text, str) for field in text_fields(text))
