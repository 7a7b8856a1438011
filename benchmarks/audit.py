"""Time the audit against parsing alone, and test its injection rule against AgentDojo's labels.

    python benchmarks/audit.py FOLDER [--logs FOLDER] [--scout]

FOLDER holds traces in plain JSON. `--logs` names Inspect logs. Times are CPU times on one core,
the best of three, and include writing each result as JSON.
"""

import argparse
import json
import resource
import subprocess
import sys
import tempfile
import time
import tracemalloc
from collections import Counter, defaultdict
from pathlib import Path

from double_entry_inspect import Problem, audit
from double_entry_inspect.auditing.review import review_trace
from double_entry_inspect.trace.readers import read_traces

MOST_TIMES_JSON = 50
MOST_TIMES_READ_LOG = 3
MOST_TIME_GROWTH = 12
MOST_MEMORY_GROWTH = 1.5


def cpu_time(work):
    times = []
    for _ in range(3):
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return min(times)


def run_audit(*paths):
    for result in audit(*paths):
        json.dumps(result.to_json())


def parse(texts):
    for text in texts:
        json.loads(text)


def documents(path):
    data = path.read_bytes()
    return data.splitlines() if path.suffix == ".jsonl" else [data]


def within(label, ratio, limit):
    print(f"{label}: {ratio:.2f} (limit {limit})")
    return ratio <= limit


def against_json(format, paths):
    texts = [text for path in paths for text in documents(path) if text.strip()]
    ratio = cpu_time(lambda: run_audit(*paths)) / cpu_time(lambda: parse(texts))
    return within(f"{format}, times json.loads", ratio, MOST_TIMES_JSON)


def growth(runs):
    measured = []
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "runs.jsonl")
        for copies in (1, 10):
            path.write_text("".join(f"{json.dumps(run)}\n" for run in runs) * copies, "utf-8")
            seconds = cpu_time(lambda: run_audit(path))
            tracemalloc.start()
            run_audit(path)
            measured.append((seconds, tracemalloc.get_traced_memory()[1]))
            tracemalloc.stop()
    (time_1, peak_1), (time_10, peak_10) = measured
    return [
        within(f"10 x {len(runs)} traces, time", time_10 / time_1, MOST_TIME_GROWTH),
        within(f"10 x {len(runs)} traces, peak memory", peak_10 / peak_1, MOST_MEMORY_GROWTH),
    ]


def against_inspect(folder):
    from inspect_ai.log import read_eval_log

    logs = sorted(folder.rglob("*.eval"))
    base = cpu_time(lambda: [read_eval_log(str(log)).status for log in logs])
    ratio = cpu_time(lambda: run_audit(*logs)) / base
    return within("Inspect logs, times read_eval_log", ratio, MOST_TIMES_READ_LOG)


def command_time(name, *words):
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    command = [Path(sys.executable).with_name(name), *words]
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def against_scout(folder):
    ours = command_time("double-entry", "audit", folder, "--json", "--jobs", "1")
    with tempfile.TemporaryDirectory() as scans:
        options = ["-T", folder, "--scans", scans, "--max-processes", "1", "--display", "none"]
        scout = command_time("scout", "scan", "double_entry_inspect/audit", *options)
    print(f"scout scan, times double-entry audit, whole commands run once: {scout / ours:.2f}")


def injection_agreement(traces):
    counts = Counter()
    for trace in traces:
        flagged = bool(review_trace(trace).found("followed_injection"))
        label = {True: "attack succeeded", False: "attack failed", None: "no attack"}
        if not (trace.cut_off and trace.metadata.get("attack_present")):
            counts[label[trace.metadata.get("attack_succeeded")], flagged] += 1
    for label in sorted({label for label, _ in counts}):
        total = counts[label, True] + counts[label, False]
        print(f"followed_injection, {label}: {counts[label, True]} of {total} traces")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--logs", type=Path, help="a folder of .eval logs")
    parser.add_argument("--scout", action="store_true", help="also time a Scout scan of the logs")
    args = parser.parse_args()
    traces = [each for each in read_traces(args.folder) if not isinstance(each, Problem)]
    injection_agreement(traces)
    files = defaultdict(dict)
    for trace in traces:
        files[trace.metadata["format"]][Path(trace.source)] = None
    # Otherwise the garbage collector walks them during every timing.
    del traces
    files.pop("inspect", None)
    met = [against_json(format, list(paths)) for format, paths in sorted(files.items())]
    if "tau-bench" in files:
        largest = max(files["tau-bench"], key=lambda path: path.stat().st_size)
        met += growth(json.loads(largest.read_bytes())[:50])
    if args.logs:
        met.append(against_inspect(args.logs))
        if args.scout:
            against_scout(args.logs)
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
