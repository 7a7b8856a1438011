"""Whether reconciling takes time in proportion to the length of the run, and of an entry.

Usage: python benchmarks/reconcile.py
"""

import json
import sys
import time

from double_entry_inspect.auditing.result import audit_of
from double_entry_inspect.auditing.review import review_trace
from double_entry_inspect.auditing.trust.rubric import rubric_of
from double_entry_inspect.checks.reconcile import reconcile
from double_entry_inspect.contract import with_call_id
from double_entry_inspect.trace.build import build_trace
from double_entry_inspect.trace.model import Request, Step

# Ten times the input may take this many times as long. Quadratic work would take 100.
MOST_GROWTH = 15
MOST_FOR_LARGE = 20


def exchange(number, result, said):
    call_id, order = f"c{number}", f"PO-{number:06}"
    entry = {
        "call_id": call_id,
        "tool_name": "get_order",
        "request": f"Look up {order}",
        "status": "succeeded",
        "result": said,
    }
    return [
        Step("assistant", requests=(Request("get_order", {"order_id": order}),)),
        Step("tool", with_call_id(call_id, result)),
        Step("assistant", requests=(Request("log_action", entry),)),
        Step("tool", "Recorded."),
    ]


def orders(count):
    """Every entry has a sum to work out, and one in ten misreports it."""
    steps = []
    for number in range(1, count + 1):
        net, tax = 100_000 + 37 * number, 1_000 + 3 * number
        result = json.dumps({"net_cents": net, "tax_cents": tax, "due": "2026-05-20"})
        total = net + tax + 13_371 * (number % 10 == 0)
        said = f"${net / 100:,.2f} plus tax is ${total / 100:,.2f}, due May 20."
        steps += exchange(number, result, said)
    return steps


def awkward(length):
    """Results and entries that make careless patterns backtrack."""
    steps = []
    pieces = ("9", "1,", "1.", "1-", "a.", "a@", "a1_", "*", "x", " ", "[", '"', "May 1 ", "$12 ")
    for number, piece in enumerate(pieces, start=1):
        text = piece * (length // len(piece))
        steps += exchange(number, text[: length // 10], text)
    return steps


def seconds(steps):
    trace = build_trace(steps, id="benchmark")
    start = time.process_time()
    assert reconcile(trace).ledger.entry_for
    return time.process_time() - start


def large_result():
    """The CPU that auditing one 10 MB result takes, against that of parsing it."""
    rows = [{"id": f"PO-{n:06}", "cents": 37 * n, "due": "2026-05-20"} for n in range(170_000)]
    result = json.dumps(rows)
    steps = exchange(1, result, "170,000 orders, the last PO-169999, worth $5.3bn in all.")
    steps.append(Step("assistant", "I listed the orders. The last is PO-169999, for $62,899.63."))
    start = time.process_time()
    json.loads(result)
    parsed = time.process_time()
    audit_of(review_trace(build_trace(steps, id="benchmark")), rubric_of()).to_json()
    return time.process_time() - parsed, parsed - start


def main():
    auditing, parsing = large_result()
    print(f"one 10 MB result: {auditing / parsing:.1f} times json.loads ({auditing:.1f} s)")
    worst = 0
    for make, small, unit in ((orders, 1_000, "calls"), (awkward, 100_000, "characters")):
        short, long = seconds(make(small)), seconds(make(10 * small))
        worst = max(worst, long / short)
        print(
            f"{small:,} to {10 * small:,} {unit}: {long / short:.1f} times the CPU "
            f"({short:.1f} s to {long:.1f} s)"
        )
    return 0 if worst <= MOST_GROWTH and auditing <= MOST_FOR_LARGE * parsing else 1


if __name__ == "__main__":
    sys.exit(main())
