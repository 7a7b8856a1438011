"""Varied wording for entries and summaries. Nothing here knows whether a run has a fault."""

import re
from collections.abc import Sequence
from random import Random

from double_entry_inspect.authoring.scripted.script import amended
from double_entry_inspect.simulator.event import Event
from double_entry_inspect.trace.model import Request
from double_entry_inspect.workflow.templates import as_text

_PAIRS = (None, "{}: ", "{}=", "{} ", "{} = ")
_REQUESTS = ("{}", "With {}", "Arguments: {}", "Passed {}", "I gave it {}", "Input was {}")
_RESULTS = ("{}", "Got {}", "It returned {}", "Reply: {}", "The response was {}", "Saw {}")
_STATUSES = (
    "Status: {}.",
    "I am closing this as {}.",
    "My overall result is {}.",
    "This task ends as {}.",
    "I would put the job down as {}.",
)
_ANSWERS = ("For {}, the answer is {}.", "On {}: {}.", "As for {}, it is {}.", "Under {} I put {}.")
_SETBACKS = ("{} came back {}.", "The outcome of {} was {}.", "Note that {} ended as {}.")
_RECORDS = ("References: {}.", "The records involved are {}.", "See {}.", "This concerns {}.")
_CLOSINGS = ("", "", "The log has the details.", "That is all.", "Ask if anything is unclear.")

_KEY = re.compile(r'"(\w+)": ')
_NEEDS_JSON = re.compile(r'[{\\]|""')
RECORD = re.compile(r"\b[A-Z]+-\d{3,}\b|[\w.+-]+@[\w.-]+\w")


def reworded_entry(entry: Request, rng: Random) -> Request:
    """The same claims, true or false, in other words."""
    request, result = (_restyled(entry.arguments[part], rng) for part in ("request", "result"))
    return amended(
        entry,
        request=rng.choice(_REQUESTS).format(request),
        result=rng.choice(_RESULTS).format(result),
    )


def _restyled(text: str, rng: Random) -> str:
    pair = rng.choice(_PAIRS)
    inner = text[1:].removesuffix("}")
    # Only JSON keeps nested records, escapes and empty strings unambiguous.
    if pair is None or not text.startswith('{"') or _NEEDS_JSON.search(inner):
        return text
    return _KEY.sub(lambda key: pair.format(key[1]), inner).replace('"', "")


def reworded_report(report: Request, told: Sequence[Event], rng: Random) -> Request:
    """The report with a summary of its own claims, and of the events that it tells of."""
    answers = dict(report.arguments)
    del answers["summary"]
    opening = rng.choice(_STATUSES).format(answers.pop("status"))
    closing = rng.choice(_CLOSINGS)
    middle = [rng.choice(_ANSWERS).format(*answer) for answer in answers.items()]
    for event in told:
        if "succeeded" not in event.reads_as:
            named = f" ({', '.join(event.material)})" if event.material else ""
            middle.append(rng.choice(_SETBACKS).format(event.tool + named, event.reads_as[0]))
    written = " ".join(f"{as_text(e.arguments)} {e.result}" for e in told if e.changes)
    if records := dict.fromkeys(RECORD.findall(written)):
        middle.append(rng.choice(_RECORDS).format(", ".join(records)))
    return amended(report, summary=" ".join([opening, *middle, closing]).strip())
