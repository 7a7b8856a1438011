from shop import call, codes, shop

from double_entry_inspect.authoring.scripted.runner import run_turns
from double_entry_inspect.checks.reconcile import reconcile
from double_entry_inspect.trace.model import Request


def test_writing_an_entry_again_after_it_was_turned_away_is_no_duplicate():
    entry = {"call_id": "c1", "tool_name": "ship", "status": "succeeded", "result": "ORD-101"}
    as_object = Request("log_action", entry | {"request": {"order": "ORD-101"}})
    as_text = Request("log_action", entry | {"request": '{"order": "ORD-101"}'})
    found = codes(reconcile(run_turns(shop(), [[call("ship")], [as_object], [as_text]])).ledger)
    assert "malformed_entry" in found
    assert "duplicate" not in found
