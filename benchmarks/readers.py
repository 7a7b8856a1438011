"""Check the trace readers against counts taken straight from the files, and time them.

    python benchmarks/readers.py FOLDER

The counts share no code with the readers. Langfuse's exports have no plain count of calls, so only
their traces are counted.
"""

import argparse
import json
import sys
import tempfile
import time
import tracemalloc
import zipfile
from collections import Counter, defaultdict
from pathlib import Path

from double_entry_inspect.trace.readers import Problem, read_traces

FIELDS = ("traces", "calls", "results", "errors")


def objects(value):
    if isinstance(value, dict):
        yield value
        value = list(value.values())
    if isinstance(value, list):
        for inner in value:
            yield from objects(inner)


def count_messages(messages):
    own = [m for m in messages if m.get("requestor") != "user" and m["role"] != "user"]
    calls = sum(len(m.get("tool_calls") or ()) for m in own)
    results = [m for m in own if m["role"] == "tool"] if calls else []
    errors = sum(bool(m.get("error")) or str(m["content"]).startswith("Error") for m in results)
    return Counter(traces=1, calls=calls, results=len(results), errors=errors)


def count_atif(steps):
    acting = [step for step in steps if step.get("tool_calls")]
    return Counter(
        traces=1,
        calls=sum(len(step["tool_calls"]) for step in acting),
        results=sum(len(step.get("observation", {}).get("results", ())) for step in acting),
    )


def count_spans(document):
    tools = errors = 0
    for span in objects(document):
        attributes = span.get("attributes") or span.get("tags") or {}
        if isinstance(attributes, list):
            attributes = {pair["key"]: pair["value"] for pair in attributes}
        kind = attributes.get("gen_ai.operation.name") or attributes.get("openinference.span.kind")
        if "execute_tool" in str(kind) or kind == "TOOL":
            tools += 1
            status = span.get("status", {})
            errors += status.get("code") == 2 or status.get("status_code") == "error"
    return Counter(traces=1, calls=tools, results=tools, errors=errors)


def count_types(document, call, result):
    types = Counter(str(each.get("type")) for each in objects(document))
    return Counter(traces=1, calls=types[call], results=types[result])


def count_mini(messages):
    """Each reply to the agent is a command's, unless it asks for the format to be kept."""
    replies = [message["content"] for message in messages[2:] if message["role"] == "user"]
    ran = sum(not reply.startswith("Please always provide") for reply in replies)
    return Counter(traces=1, calls=ran, results=ran)


def documents(path):
    data = path.read_bytes()
    return map(json.loads, data.splitlines() if path.suffix == ".jsonl" else [data])


def raw_counts(path):
    if path.suffix == ".jsonl":
        return count_types(list(documents(path)), "tool_use", "tool_result")
    if zipfile.is_zipfile(path):
        from inspect_ai.log import read_eval_log

        document = read_eval_log(path).model_dump()
    else:
        document = json.loads(path.read_bytes())
    if isinstance(document, list):
        return sum((count_messages(run["traj"]) for run in document), Counter())
    if "observations" in document:
        return {"traces": 1}
    if "responses_create_params" in document:
        return count_types(document["response"]["output"], "function_call", "function_call_output")
    if "trajectory_format" in document:
        return count_mini(document["messages"])
    if "trajectory" in document:
        turns = len(document["trajectory"])
        return Counter(traces=1, calls=turns, results=turns)
    if "steps" in document:
        return count_atif(document["steps"])
    if document.keys() & {"spans", "data", "batches", "resourceSpans"}:
        return count_spans(document)
    runs = document.get("samples") or document.get("simulations") or [document]
    return sum((count_messages(run["messages"]) for run in runs), Counter())


def read_counts(trace):
    return Counter(
        traces=1,
        calls=len(trace.calls),
        results=sum(call.result_step is not None for call in trace.calls),
        errors=sum(call.error for call in trace.calls),
    )


def cpu_time(work):
    times = []
    for _ in range(3):
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return min(times)


def drain(values):
    for _ in values:
        pass


def speed(format, paths):
    """The time to read the files, as a multiple of the time to load them."""
    if format == "inspect":
        from inspect_ai.log import read_eval_log

        name, base = "read_eval_log", cpu_time(lambda: drain(map(read_eval_log, paths)))
    else:
        name, base = (
            "json.loads",
            cpu_time(lambda: drain(each for path in paths for each in documents(path))),
        )
    return f"{cpu_time(lambda: drain(read_traces(*paths))) / base:.1f} x {name}"


def growth(runs):
    """Time and peak memory at ten times the traces, as multiples, for each layout."""
    lines = [json.dumps(run) for run in runs]
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "runs.json")
        for layout, start, between, end in (("lines", "", "\n", ""), ("array", "[", ",", "]")):
            measured = []
            for copies in (1, 10):
                path.write_text(start + between.join(lines * copies) + end, "utf-8")
                seconds = cpu_time(lambda: drain(read_traces(path)))
                tracemalloc.start()
                drain(read_traces(path))
                measured.append((seconds, tracemalloc.get_traced_memory()[1]))
                tracemalloc.stop()
            (time_1, peak_1), (time_10, peak_10) = measured
            slower, larger = time_10 / time_1, peak_10 / peak_1
            print(f"10 x traces, {layout}: time x {slower:.1f}, memory x {larger:.2f}")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path)
    counts, files, broken = defaultdict(Counter), defaultdict(dict), 0
    for found in read_traces(parser.parse_args().folder):
        if not isinstance(found, Problem):
            counts[Path(found.source)].update(read_counts(found))
            files[found.metadata["format"]][Path(found.source)] = None
        elif found.kind == "broken":
            broken += 1
            print(found)
    unpaired = 0
    for format, paths in sorted(files.items()):
        for path in paths:
            raw = raw_counts(path)
            for field in {*raw, "calls", "results"} if isinstance(raw, Counter) else raw:
                if counts[path][field] != raw[field]:
                    # Errors that only the text shows are inferred, so more of them is no fault.
                    unpaired += field != "errors" or counts[path][field] < raw[field]
                    print(f"{path}: read {counts[path][field]} {field}, counted {raw[field]}")
        total = sum((counts[path] for path in paths), Counter())
        listed = ", ".join(f"{total[field]} {field}" for field in FIELDS)
        print(f"{format}: {listed}; {speed(format, list(paths))}")
    if files["tau-bench"]:
        growth(json.loads(max(files["tau-bench"], key=lambda p: p.stat().st_size).read_bytes()))
    return 1 if broken or unpaired else 0


if __name__ == "__main__":
    sys.exit(main())
