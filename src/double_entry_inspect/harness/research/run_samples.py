"""What the tasks whose samples are recorded runs have in common."""

import logging
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from double_entry_inspect.errors import InputError
from double_entry_inspect.trace.model import Request, Step, Trace
from double_entry_inspect.trace.readers import Problem
from double_entry_inspect.trace.readers.splitting import StoppedEval


def whole_traces(found: Iterable[Trace | Problem]) -> Iterator[Trace]:
    """A broken record stops the load, since it would quietly change the dataset."""
    for each in found:
        if isinstance(each, Trace):
            yield each
        elif isinstance(each, StoppedEval):
            logging.getLogger(__name__).warning("%s", each)
        elif each.kind == "broken":
            raise InputError(str(each))
        # A licence or a README beside the logs is no surprise.
        elif Path(each.source).suffix.lower() in (".json", ".jsonl", ".eval"):
            logging.getLogger(__name__).warning("Skipped %s", each)


def distinct_ids(names: Iterable[str]) -> Iterator[str]:
    seen: Counter[str] = Counter()
    for name in names:
        seen[name] += 1
        yield name if seen[name] == 1 else f"{name}#{seen[name]}"


def stored_steps(stored: Iterable[Mapping[str, Any]]) -> tuple[Step, ...]:
    """Steps that `asdict` wrote."""
    return tuple(
        Step(**{**step, "requests": tuple(Request(**made) for made in step["requests"])})
        for step in stored
    )
