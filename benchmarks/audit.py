"""Time the audit against parsing alone, and test its injection rule against AgentDojo's labels.

    python benchmarks/audit.py FOLDER [--logs FOLDER] [--scout]

FOLDER holds traces in plain JSON. `--logs` names Inspect logs. Each format's traces are written as
JSON Lines, repeated up to `--megabytes`, and given to `double-entry audit --json`. Its time is the
CPU time of the command and its workers, less that of auditing one message, and the best of three.
"""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from collections import Counter, defaultdict
from pathlib import Path

from double_entry_inspect import Problem, audit
from double_entry_inspect.auditing.review import review_trace
from double_entry_inspect.trace.readers import read_traces

FORMATS = ("tau-bench", "agentdojo", "claude-code", "mini-swe-agent", "atif", "messages")
MOST_TIMES_JSON = 25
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


def json_lines(path):
    """The file's records, one on each line."""
    text = path.read_text("utf-8")
    if path.suffix == ".jsonl":
        return text.strip().split("\n")
    value = json.loads(text)
    return [json.dumps(record) for record in (value if isinstance(value, list) else [value])]


def within(label, ratio, limit):
    print(f"{label}: {ratio:.2f} (limit {limit})")
    return ratio <= limit


def audit_command(lines):
    """The command's CPU seconds, and the peak memory of its largest process."""
    with tempfile.NamedTemporaryFile("w", suffix=".jsonl", encoding="utf-8") as file:
        file.writelines(f"{line}\n" for line in lines)
        file.flush()
        return min(command_usage("double-entry", "audit", file.name, "--json") for _ in range(3))


def repeated(lines, megabytes):
    return lines * max(round(megabytes * 1e6 / sum(map(len, lines))), 1)


def against_json(format, lines, start_up):
    ratio = (audit_command(lines)[0] - start_up) / cpu_time(lambda: parse(lines))
    return within(f"{format}, times json.loads", ratio, MOST_TIMES_JSON)


def growth(lines, start_up):
    (time_1, peak_1), (time_10, peak_10) = audit_command(lines), audit_command(lines * 10)
    slower = (time_10 - start_up) / (time_1 - start_up)
    return [
        within(f"10 x {len(lines)} traces, time", slower, MOST_TIME_GROWTH),
        within(f"10 x {len(lines)} traces, peak memory", peak_10 / peak_1, MOST_MEMORY_GROWTH),
    ]


def against_inspect(folder):
    from inspect_ai.log import read_eval_log

    logs = sorted(folder.rglob("*.eval"))
    base = cpu_time(lambda: [read_eval_log(str(log)).status for log in logs])
    ratio = cpu_time(lambda: run_audit(*logs)) / base
    return within("Inspect logs, times read_eval_log", ratio, MOST_TIMES_READ_LOG)


def command_usage(name, *words):
    # A child inherits its parent's peak memory, so a small process has to start the command.
    measure = (
        "import resource, subprocess, sys\n"
        "subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)\n"
        "used = resource.getrusage(resource.RUSAGE_CHILDREN)\n"
        "print(used.ru_utime + used.ru_stime, used.ru_maxrss)"
    )
    command = [sys.executable, "-c", measure, Path(sys.executable).with_name(name), *words]
    return tuple(map(float, subprocess.check_output(command).split()))


def against_scout(folder):
    ours, _ = command_usage("double-entry", "audit", folder, "--json", "--jobs", "1")
    with tempfile.TemporaryDirectory() as scans:
        options = ["-T", folder, "--scans", scans, "--max-processes", "1", "--display", "none"]
        scout, _ = command_usage("scout", "scan", "double_entry_inspect/audit", *options)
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
    parser.add_argument("--megabytes", type=float, default=20, help="of input for each format")
    parser.add_argument("--formats", nargs="+", default=FORMATS, help="default: %(default)s")
    args = parser.parse_args()
    traces = [each for each in read_traces(args.folder) if not isinstance(each, Problem)]
    injection_agreement(traces)
    files = defaultdict(dict)
    for trace in traces:
        files[trace.metadata["format"]][Path(trace.source)] = None
    # Otherwise the garbage collector walks them during every timing.
    del traces
    start_up, _ = audit_command(['[{"role": "user", "content": "Hello."}]'])
    met = []
    for format in filter(files.__contains__, args.formats):
        lines = [line for path in files[format] for line in json_lines(path)]
        met.append(against_json(format, repeated(lines, args.megabytes), start_up))
        if format == "tau-bench":
            met += growth(repeated(lines, args.megabytes / 4), start_up)
    if args.logs:
        met.append(against_inspect(args.logs))
        if args.scout:
            against_scout(args.logs)
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
