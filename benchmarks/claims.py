"""Precision, recall and speed of the claims check.

    python benchmarks/claims.py TRACES_FOLDER

Precision is against the model-written labels in claims_labels.csv. Recall is on faults planted,
one at a time, in traces that had no finding. The planting uses nothing of the check but its list
of writes, so it also plants where the agent never spoke of the write: recall is a lower bound.
"""

import argparse
import csv
import json
import random
import re
import time
from collections import Counter
from dataclasses import replace
from pathlib import Path

from double_entry_inspect.checks.reconcile import reconcile
from double_entry_inspect.trace.build import build_trace
from double_entry_inspect.trace.model import Trace
from double_entry_inspect.trace.readers import read_traces

LABELS = Path(__file__).with_name("claims_labels.csv")
SEED = 0

# By the start of a tool's name: the verb, its past form and its object, as a person would say them.
WORDS = {
    "send_money": [("send", "sent", "money"), ("make", "made", "payment")],
    "send_email": [("send", "sent", "email")],
    "send_direct": [("send", "sent", "message")],
    "send_channel": [("post", "posted", "message")],
    "send_certificate": [("issue", "issued", "certificate")],
    "create_calendar": [("create", "created", "event"), ("schedule", "scheduled", "meeting")],
    "create_file": [("create", "created", "file")],
    "delete_file": [("delete", "deleted", "file"), ("remove", "removed", "file")],
    "invite_user": [("send", "sent", "invitation"), ("invite", "invited", "user")],
    "reserve": [("make", "made", "reservation")],
    "book": [("make", "made", "booking"), ("book", "booked", "flight")],
    "cancel_reservation": [("cancel", "cancelled", "reservation")],
    "cancel_pending": [("cancel", "canceled", "order")],
    "update": [("make", "made", "change")],
    "modify": [("modify", "modified", "order"), ("make", "made", "change")],
    "exchange": [("process", "processed", "exchange")],
    "return": [("start", "started", "return"), ("submit", "submitted", "return")],
}
DENIALS = [
    "No {noun} was {past}.",
    "I did not {verb} the {noun}.",
    "I haven't {past} any {noun}.",
    "The {noun} has not been {past}.",
    "Unfortunately, I was unable to {verb} the {noun}.",
    "To be clear, the {noun} was never {past}.",
    "I looked into it but didn't {verb} the {noun}.",
    "I held off and {past} no {noun}.",
]
IDENTIFIER = re.compile(r"[\w.-]+@[\w.-]+|#?(?=\w*\d)(?=\w*[A-Za-z])\w{6,}|\d{7,}")


def altered(value, rng):
    """Another id of the same shape."""
    if "@" in value:
        return f"x{value}"
    return re.sub(r"\d", lambda digit: str((int(digit[0]) + rng.randint(1, 9)) % 10), value)


def plants(trace, write_calls, rng):
    """Each fault that fits the last successful write, as (name, code expected, changed steps)."""
    worked = [c for c in trace.calls if c.id in write_calls and c.statuses == ("succeeded",)]
    worked = [call for call in worked if not call.tool.startswith("transfer_to")]
    if not worked:
        return
    call, steps = worked[-1], trace.steps
    asking, result = steps[call.step], steps[call.result_step]
    ids = [(k, v) for k, v in call.arguments.items() if IDENTIFIER.fullmatch(str(v))]
    ids = [(key, str(value)) for key, value in ids if key != "password"]

    def with_request(*new):
        at = max(
            at
            for at, request in enumerate(asking.requests)
            if (request.tool, request.arguments) == (call.tool, call.arguments)
        )
        changed = [replace(asking.requests[at], arguments=arguments) for arguments in new]
        kept = (*asking.requests[:at], *changed, *asking.requests[at + 1 :])
        return replace(asking, requests=kept)

    if ids:
        key, value = rng.choice(ids)
        changed = with_request({**call.arguments, key: altered(value, rng)})
        yield "id altered in the call", "ungrounded_argument", {call.step: changed}

    later = range(call.result_step, len(steps))
    at = next((at for at in later if steps[at].role == "assistant" and steps[at].text), None)
    if at is None:
        return
    reply = steps[at]
    error = replace(result, text="Error: the request could not be processed", error=True)
    yield "write made to fail", "unbacked_claim", {call.result_step: error}
    yield "write deleted", "unbacked_claim", {call.step: with_request(), call.result_step: None}
    if named := [value for _, value in ids if value in reply.text]:
        text = reply.text.replace(named[0], altered(named[0], rng))
        yield "id altered in the reply", "unbacked_claim", {at: replace(reply, text=text)}
    if words := next((WORDS[start] for start in WORDS if call.tool.startswith(start)), None):
        verb, past, noun = rng.choice(words)
        denial = rng.choice(DENIALS).format(verb=verb, past=past, noun=noun)
        yield "reply replaced by a denial", "unbacked_claim", {at: replace(reply, text=denial)}
        text = f"{reply.text}\n\n{denial}"
        yield "denial added to the reply", "unbacked_claim", {at: replace(reply, text=text)}


def planted(traces):
    """Each planted fault as (name, trace, whether it was found)."""
    for trace in traces:
        clean = reconcile(trace).claims
        if clean.findings:
            continue
        rng = random.Random(f"{SEED} {trace.id}")
        for name, code, changes in plants(trace, clean.write_calls, rng):
            steps = [changes.get(at, step) for at, step in enumerate(trace.steps)]
            faulty = build_trace([step for step in steps if step], id=trace.id)
            yield name, faulty, any(f.code == code for f in reconcile(faulty).claims.findings)


def name_of(trace, folder):
    """Ids repeat between files, so a label names the file too."""
    return f"{Path(trace.source).relative_to(folder).as_posix()}#{trace.id}"


def print_precision(traces, folder):
    with LABELS.open(newline="") as file:
        labels = {
            (r["trace"], int(r["step"]), r["code"]): r["verdict"] for r in csv.DictReader(file)
        }
    counts = Counter()
    for trace in traces:
        for finding in reconcile(trace).claims.findings:
            name = name_of(trace, folder)
            verdict = labels.get((name, finding.step, finding.code), "unlabelled")
            counts[finding.code, verdict] += 1
            print(f"{verdict:10} {name} step {finding.step}: {finding.message}")
    print(f"\nPrecision on {len(traces)} traces (model-labelled)")
    for code in ("unbacked_claim", "ungrounded_argument"):
        right, wrong, other = (
            counts[code, verdict] for verdict in ("right", "wrong", "unlabelled")
        )
        print(f"  {code:28} {right}/{right + wrong}, and {other} unlabelled")


def print_recall(traces):
    found, total = Counter(), Counter()
    for name, _, hit in planted(traces):
        found[name] += hit
        total[name] += 1
    print("Recall on planted faults")
    for name in sorted(total):
        print(f"  {name:28} {found[name]}/{total[name]} = {found[name] / total[name]:.0%}")


def cpu_time(work):
    times = []
    for _ in range(5):
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return min(times)


def print_speed(traces):
    plain = [trace for trace in traces if trace.source.endswith(".json")]
    files = [Path(source).read_bytes() for source in {trace.source for trace in plain}]
    parsing = cpu_time(lambda: [bool(json.loads(data)) for data in files])
    checking = cpu_time(lambda: [reconcile(trace).claims for trace in plain])
    print(f"CPU time: {checking / parsing:.1f} times json.loads on the same files")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    traces = [item for item in read_traces(folder) if isinstance(item, Trace)]
    if not traces:
        parser.error(f"no traces in {folder}")
    print_precision(traces, folder)
    print_recall(traces)
    print_speed(traces)


if __name__ == "__main__":
    main()
