"""Jobs that are said to be finished."""

import re

from double_entry_inspect.checks.activity import Activity, before
from double_entry_inspect.checks.claims.actions import does
from double_entry_inspect.checks.claims.caveats import FAILURE, UNFINISHED, pieces
from double_entry_inspect.checks.claims.speech import Clause
from double_entry_inspect.checks.statement import Statement
from double_entry_inspect.text import excerpt
from double_entry_inspect.trace.effects import tool_named
from double_entry_inspect.trace.verbs import vocabulary
from double_entry_inspect.values.words import GRAMMAR, words

TRIGGERS = vocabulary(
    "finished complete completed done live ready succeeded through out end completion"
)
_FINISHED = re.compile(
    r"(?i)\b(?:finished|completed|succeeded|(?:ran|run) to (?:the end|completion)|(?:is|are"
    r"|'s) (?:now |all |fully )*(?:complete|done|live|ready)|(?:went|gone) (?:through|out))\b"
)
# To have started, made or sent something is true as soon as it is accepted.
_ACCEPTED = vocabulary("create add schedule book send escalate invite assign change do")


def check_job(clause: Clause, activity: Activity) -> Statement | None:
    jobs = activity.jobs(clause.step)
    said = clause.predicate if jobs else None
    if not jobs or (said and said.negated) or re.search(r"\bnot\b|n't", clause.text):
        return None
    for deed, seen, status in jobs:
        cue = UNFINISHED if status == "pending" else FAILURE
        later = [
            call for call in before(activity.trace.calls, clause.step) if call.step > seen.step
        ]
        may_know = any(
            call not in activity.writes and tool_named(call.tool).verb not in ("wait", "sleep")
            for call in later[-20:]
        )
        if (
            may_know
            or any(map(cue.search, pieces(clause.message.text)))
            or activity.lacks_calls(clause.step, seen.step)
        ):
            continue
        named = deed.name_words | words(
            f"{deed.command} suite"
            if deed.command and "test" in deed.command.words
            else str(deed.command or "")
        )
        ids = (value.text.lower() in deed.text for value in clause.values if value.kind == "id")
        is_it = any(ids) or bool(words(clause.text) - GRAMMAR & named)
        did = (
            said
            and (does(said, deed) or words(said.verb) & named)
            and not (said.acts & _ACCEPTED or said.verb.startswith(("launch", "ask", "rais")))
        )
        if did or (is_it and _FINISHED.search(clause.text)):
            record = f"the last that it saw of {deed.name} was: {excerpt(seen.result)}"
            return clause.ruled("contradicted", record, deed.call)
    return None
