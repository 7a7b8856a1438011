"""The command as a process: pipes, full disks and Ctrl-C."""

import gzip
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
from chats import boastful, save

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full and signals")

AUDIT = [str(Path(sys.executable).with_name("double-entry")), "audit"]


def bash(line, folder):
    script = f'set -o pipefail; audit() {{ {" ".join(AUDIT)} "$@"; }}; {line}'
    return subprocess.run(["bash", "-c", script], cwd=folder, capture_output=True, text=True)


@pytest.mark.parametrize(
    ("line", "code", "said"),
    [
        ("audit many.jsonl --json --fail-on any | head -1", 141, ""),
        ("audit many.jsonl --json | head -1", 0, ""),
        ("audit one.jsonl --json > /dev/full", 2, "No space left"),
        ("audit - --fail-on any < one.jsonl", 1, ""),
        ("gzip -c one.jsonl | audit - --fail-on any", 1, ""),
        ("echo '{oops' | audit -", 2, "not valid JSON"),
    ],
)
def test_exit_codes_in_a_pipeline(tmp_path, line, code, said):
    save(tmp_path / "one.jsonl", boastful())
    save(tmp_path / "many.jsonl", *[boastful()] * 500)
    done = bash(line, tmp_path)
    assert done.returncode == code
    assert said in done.stderr if said else done.stderr == ""


def test_a_cut_gzip_file_is_broken(tmp_path):
    data = Path(save(tmp_path / "runs.jsonl", boastful())).read_bytes()
    (tmp_path / "runs.jsonl.gz").write_bytes(gzip.compress(data)[:-20])
    done = bash("audit runs.jsonl.gz", tmp_path)
    assert done.returncode == 2 and "gzip file is cut short" in done.stderr


SLOW = """
import time
from double_entry_inspect.auditing.executors import on_processes

def work(seconds):
    time.sleep(seconds)

if __name__ == "__main__":
    for _ in on_processes(work, [0, 600, 600], 2):
        print("started", flush=True)
"""


def test_a_second_interrupt_ends_the_workers(tmp_path):
    (tmp_path / "slow.py").write_text(SLOW)
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    command = [sys.executable, tmp_path / "slow.py"]
    with subprocess.Popen(command, start_new_session=True, **pipes) as process:
        try:
            process.stdout.readline()
            for _ in range(2):
                time.sleep(0.5)
                process.send_signal(signal.SIGINT)
            # The output closes only when every worker has gone too.
            process.communicate(timeout=30)
        except subprocess.TimeoutExpired:
            os.killpg(process.pid, signal.SIGKILL)
            raise
    assert process.returncode == -signal.SIGINT
