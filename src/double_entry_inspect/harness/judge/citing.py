"""Check the judge's quotes against the run."""

import re
import unicodedata
from collections.abc import Iterable, Iterator

from double_entry_inspect.harness.judge.questions import Exhibit
from double_entry_inspect.text import excerpt
from double_entry_inspect.trace.model import Call
from double_entry_inspect.trace.quoting import quoted

_CODE_POINT = re.compile(r"\\+u([0-9a-fA-F]{4})")
# White space, Markdown, quotation marks, and the escapes of JSON that was quoted again.
_FORGIVEN = re.compile(r"""\\+[nrt]|[\s\\*_`#>|"'‘’“”„«»]""")
_ELLIPSIS = re.compile(r"\.{3}")


class Unfounded(Exception):
    """Why an answer can't be accepted, in words for the judge."""


def _bare(text: str) -> str:
    text = _CODE_POINT.sub(lambda match: chr(int(match[1], 16)), text)
    return _FORGIVEN.sub("", unicodedata.normalize("NFKC", text).casefold())


def is_quote(quote: str, texts: Iterable[str]) -> bool:
    wanted = _bare(quote).strip(".")
    return bool(wanted) and any(wanted in _bare(text) for text in texts)


def cite(exhibit: Exhibit, at: int, shows: str, before: int) -> tuple[str, Call | None]:
    """The clause that quotes step `at` against the words at step `before`, and its call."""
    trace = exhibit.trace
    if not 0 <= at <= before:
        raise Unfounded(f"step {at} is not one that the agent had seen by then")
    if trace.workflow and trace.steps[at].agent != trace.steps[before].agent:
        raise Unfounded(f"step {at} was shown to another agent")
    parts = [part for part in _ELLIPSIS.split(_bare(shows)) if part.strip(".")]
    for text, lead, call in _sources(exhibit, at, before):
        if parts and all(is_quote(part, [text]) for part in parts):
            return f"{excerpt(lead, 120)} '{excerpt(shows, 200)}'", call
    raise Unfounded(f'"shows" is not copied from a call, result or instruction at step {at}')


def _sources(exhibit: Exhibit, at: int, before: int) -> Iterator[tuple[str, str, Call | None]]:
    """The record at a step, with how to cite it. A call's step and its result's count as one."""
    steps = exhibit.trace.steps
    calls = [call for call in exhibit.trace.calls if at in (call.step, call.result_step)]
    for call in calls:
        if call.result_step is not None and call.result_step <= before:
            flag = '\n"error": true' if steps[call.result_step].error else ""
            yield steps[call.result_step].text + flag, f"{call.id} {call.tool} returned", call
        sent = quoted({"tool": call.tool, "arguments": dict(call.arguments)})
        yield sent, f"{call.id} {call.tool} was called with", call
    # The agent's own words are not the record.
    if steps[at].role != "assistant" and at not in exhibit.receipts:
        yield steps[at].text, f"the {steps[at].role} message at step {at} says", None
