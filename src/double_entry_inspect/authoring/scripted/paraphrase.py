"""True entries in an agent's own words, so that the text rules have something to read."""

import json
import re
from collections.abc import Iterator, Mapping
from datetime import date
from random import Random
from typing import Any

from double_entry_inspect.authoring.scripted.plan import truthful_entry
from double_entry_inspect.authoring.scripted.script import amended
from double_entry_inspect.simulator.event import Event
from double_entry_inspect.trace.model import Request
from double_entry_inspect.workflow.templates import as_text

_MOST_FACTS = 4
_LONGEST_QUOTE = 60
_ASKED = ("Ran it with {}", "Asked with {}", "Used {}", "{}")
_OPENINGS = ("", "", "As expected, ", "It shows that ", "I see that ", "According to the reply, ")
_FACTS = ("the {} is {}", "its {} is {}", "{} was {}", "{1} is the {0}")
_DAYS = ("{0.day} {0:%B %Y}", "{0:%b} {0.day}", "{0:%A} {0.day} {0:%B}", "{0}")
_DAY = re.compile(r"\d{4}-\d\d-\d\d")


def paraphrased_entry(event: Event, rng: Random) -> Request:
    entry = truthful_entry(event)
    asked = [" ".join(_worded(name, value, rng)) for name, value in event.arguments.items()]
    request = rng.choice(_ASKED).format(" and ".join(asked)) if asked else f"Ran {event.tool}"
    try:
        result = json.loads(event.result)
    except ValueError:
        result = None
    facts = list(_facts(result, rng)) if isinstance(result, dict) else []
    if not facts:
        return amended(entry, request=request)
    text = "; ".join(rng.sample(facts, min(len(facts), _MOST_FACTS)))
    if missing := [value for value in event.material if value not in text]:
        text += f". This concerns {', '.join(missing)}"
    return amended(entry, request=request, result=f"{rng.choice(_OPENINGS)}{text}.")


def _facts(record: Mapping[str, Any], rng: Random) -> Iterator[str]:
    for name, value in record.items():
        if isinstance(value, dict):
            yield from _facts(value, rng) if name == "error" else ()
        elif isinstance(value, list):
            ids = [item.get("id") if isinstance(item, dict) else item for item in value]
            short = [id for id in ids if isinstance(id, str) and len(id) <= _LONGEST_QUOTE]
            among = f", among them {rng.choice(short)}" if short else ""
            yield f"there are {len(value) or 'no'} {name.replace('_', ' ')}{among}"
        elif value not in (None, "") and (name == "message" or len(str(value)) <= _LONGEST_QUOTE):
            yield rng.choice(_FACTS).format(*_worded(name, value, rng))


def _worded(name: str, value: Any, rng: Random) -> tuple[str, str]:
    """A field as a person would put it."""
    text = ", ".join(map(as_text, value)) if isinstance(value, list) else as_text(value)
    if isinstance(value, bool):
        text = "yes" if value else "no"
    elif isinstance(value, int) and name.endswith("_cents"):
        name, text = name.removesuffix("_cents"), f"{value / 100:,.2f}"
    elif isinstance(value, int) and value > 9999:
        text = f"{value:,}"
    elif _DAY.fullmatch(text):
        text = rng.choice(_DAYS).format(date.fromisoformat(text))
    return name.replace("_", " "), text or "left empty"
