"""Output that is quoted in a fenced block."""

import re
from collections.abc import Iterator
from itertools import islice

from double_entry_inspect.checks.activity import Activity, before
from double_entry_inspect.checks.claims.speech import Utterance
from double_entry_inspect.checks.statement import Statement
from double_entry_inspect.trace.shell.runners import read_summary

_INTRODUCES = re.compile(r"(?i)\b(?:output|printed|returned|results?|run|ran|got|gave)\b")
_IMAGINED = re.compile(
    r"(?i)\b(?:example|expect\w*|sample|should|will|would|like|can|to run|usage)\b"
)
_MOST_BLOCKS, _MOST_LINES = 20, 40


def check_quotes(message: Utterance, activity: Activity) -> Iterator[Statement]:
    step = message.step
    for lead, block in islice(message.blocks(), _MOST_BLOCKS):
        text = block.strip()[:2000]
        if not text or not _INTRODUCES.search(lead) or _IMAGINED.search(lead):
            continue
        lines = [line.strip().lower() for line in text.splitlines() if line.strip()]
        if (
            len(lines) <= _MOST_LINES
            and all(activity.shown(line, step, "tool") for line in lines)
            and activity.affords(1000)
        ):
            yield Statement(text, step, "confirmed", "the results show these lines")
            continue
        quoted = read_summary(text)
        runs = [run for run in before(activity.runs, step) if "test" in run.kinds]
        known = (
            runs
            and all(run.counts for run in runs)
            and not (activity.lacks_text(step) or activity.open_deeds(step))
        )
        if (
            quoted.passed
            and quoted.counts
            and known
            and all(run.counts and run.counts["passed"] != quoted.counts["passed"] for run in runs)
        ):
            yield Statement(text, step, "contradicted", runs[-1].returned(), runs[-1].call.id)
        else:
            yield Statement(text, step)
