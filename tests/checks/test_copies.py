"""Entries that quote their call."""

import json

import pytest

from double_entry_inspect.checks.reconcile import reconcile
from double_entry_inspect.trace.build import build_trace
from double_entry_inspect.trace.model import Request, Step

LISTING = json.dumps([{"id": f"ORD-{7000 + n}", "units": 250} for n in range(12)])
CUT = LISTING.index("}, ", 120)


@pytest.mark.parametrize(
    ("shown", "logged", "codes"),
    [
        (LISTING, LISTING, []),
        (LISTING, LISTING[: CUT + 1] + " ...", []),
        (LISTING, LISTING.replace("ORD-7003", "ORD-9913"), ["wrong_result"]),
        (LISTING, "...", ["vacuous_entry"]),
        ('{"items": []}', "Nothing", []),
        ('{"items": []}', "ok", ["vacuous_entry"]),
        ("Close OPS-101 through OPS-130.", "It covers OPS-122", []),
        ("OPS-101 is OPS-130 now.", "It covers OPS-122", ["wrong_result"]),
        ('{"count": 0, "items": []}', "none", []),
    ],
)
def test_quotes_and_empty_listings(shown, logged, codes):
    entry = {"call_id": "c1", "tool_name": "list_orders", "request": "{}", "status": "succeeded"}
    steps = [
        Step("assistant", requests=(Request("list_orders", {}),)),
        Step("tool", f"[call_id: c1]\n{shown}"),
        Step("assistant", requests=(Request("log_action", entry | {"result": logged}),)),
    ]
    assert [
        finding.code for finding in reconcile(build_trace(steps, id="t")).ledger.findings
    ] == codes
