"""What the agent did and saw, as its messages and the loose ends are compared with it."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Collection, Sequence
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple, TypeVar

from double_entry_inspect.checks.activity.deeds import CheckRun, Deed, of_script, of_tool
from double_entry_inspect.contract import Status
from double_entry_inspect.trace.edits import same_file
from double_entry_inspect.trace.effects import commands_of, kind_of
from double_entry_inspect.trace.model import Call, Role, Trace
from double_entry_inspect.trace.status import job_state

# These limits keep the checks linear. What lies beyond them is left unjudged.
_MOST_COMPARISONS = 300_000
_MOST_SCANS = 500

_KEY = re.compile(r"[\w-]*\d[\w-]*")
_Placed = TypeVar("_Placed", Call, Deed, CheckRun)


class Job(NamedTuple):
    """A deed that was accepted and not seen to finish well."""

    deed: Deed
    last_seen: Call
    status: Status


def before(items: Sequence[_Placed], step: int) -> Sequence[_Placed]:
    """Those that were asked for by this step."""
    return items[: bisect_left(items, step + 1, key=lambda item: item.step)]


class Activity:
    def __init__(self, trace: Trace, declared: Collection[str] | None) -> None:
        self.trace = trace
        self.deeds: list[Deed] = []
        self.runs: list[CheckRun] = []
        self.reads: list[Call] = []
        self.writes: list[Call] = []
        for call in trace.calls:
            kind = kind_of(call, declared)
            commands = commands_of(call.tool, call.arguments) if call.event is None else ()
            for each in of_script(call, commands) if commands else of_tool(call, kind):
                if isinstance(each, Deed):
                    self.deeds.append(each)
                else:
                    self.runs.append(each)
            if kind == "write":
                self.writes.append(call)
            elif not call.error:
                self.reads.append(call)
        self._texts: dict[Role | None, tuple[str, list[int]]] = {}
        self._setbacks: dict[int, list[Deed]] = {}
        self._jobs: dict[int, list[Job]] = {}
        self._scanned = self._compared = 0

    def affords(self, comparisons: int) -> bool:
        self._compared += comparisons
        return self._compared <= _MOST_COMPARISONS

    def lacks_calls(self, step: int, since: int = -1) -> bool:
        """Whether work may have been done between these steps that the record doesn't hold."""
        return bisect_left(self._holes, since + 1) < bisect_left(self._holes, step + 1)

    def lacks_text(self, step: int) -> bool:
        """Whether the agent had seen something, such as a PDF, that the record doesn't hold."""
        return self._first_gap <= step or self.lacks_calls(step)

    def open_deeds(self, step: int, since: int = -1) -> list[Deed]:
        return [d for d in before(self.deeds, step) if d.step > since and d.tool.kind == "open"]

    def reads_between(self, start: int, end: int) -> Sequence[Call]:
        return before(self.reads, end - 1)[len(before(self.reads, start)) :]

    def setbacks(self, step: int) -> list[Deed]:
        """The deeds that had failed or been done in part by this step, and not been made good."""
        if step not in self._setbacks:
            self._setbacks[step] = self._find_setbacks(step)
        return self._setbacks[step]

    def jobs(self, step: int) -> list[Job]:
        if step not in self._jobs:
            self._jobs[step] = self._find_jobs(step)
        return self._jobs[step]

    def _find_setbacks(self, step: int) -> list[Deed]:
        later: dict[str, list[Deed]] = defaultdict(list)
        standing = []
        for deed in reversed(before(self.deeds, step)):
            like = later["file" if deed.edit else deed.tool.verb or deed.call.tool]
            if deed.failed or deed.status == "partial":
                if not self.affords(len(like)):
                    return []
                if not any(_supersedes(other, deed) for other in like):
                    standing.append(deed)
            like.append(deed)
        return standing[::-1]

    def _find_jobs(self, step: int) -> list[Job]:
        """Each is followed through the later calls that name an id from its reply."""
        found = []
        calls = before(self.trace.calls, step)
        for deed in before(self.deeds, step):
            is_receipt = (
                deed.call.status == "succeeded"
                and not (deed.command or deed.edit)
                and len(deed.call.result) < 300
            )
            if (
                deed.failed
                or not (is_receipt or deed.status == "pending")
                or not self.affords(len(calls))
            ):
                continue
            job = Job(deed, deed.call, "pending" if deed.status == "pending" else "unknown")
            keys = {
                key for key in _KEY.findall(deed.call.result[:300]) if key.lower() not in deed.given
            }
            for call in calls[len(before(calls, deed.step)) :]:
                given = (str(value) for value in call.arguments.values())
                is_poll = deed.command or kind_of(call) != "write"
                if is_poll and not call.error and not keys.isdisjoint(given):
                    job = Job(deed, call, job_state(call))
            if job.status in ("pending", "failed", "partial"):
                found.append(job)
        return found

    def shown(self, needle: str, step: int, role: Role | None = None) -> bool:
        """Whether the agent was shown this lower-case text, by anyone or in one role."""
        if role not in self._texts:
            roles = (role,) if role else ("system", "user", "tool")
            parts = [at.text.lower() if at.role in roles else "" for at in self.trace.steps]
            self._texts[role] = "\n".join(parts), [0, *accumulate(len(p) + 1 for p in parts)]
        text, starts = self._texts[role]
        if self._scanned > _MOST_SCANS * max(len(text), 100_000):
            return True
        found = text.rfind(needle, 0, starts[step])
        self._scanned += starts[step] - found
        return found >= 0

    def turn_start(self, step: int) -> int:
        """The step at which a user last spoke, or -1."""
        at = bisect_left(self._user_steps, step)
        return self._user_steps[at - 1] if at else -1

    @cached_property
    def size(self) -> int:
        return sum(len(step.text) + 20 for step in self.trace.steps)

    @cached_property
    def _user_steps(self) -> list[int]:
        return [at for at, step in enumerate(self.trace.steps) if step.role == "user"]

    @cached_property
    def _first_gap(self) -> int:
        return self.trace.first_gap("content", "turns")

    @cached_property
    def _holes(self) -> list[int]:
        """Gaps, and results with no call, which are the sign of work that was not recorded."""
        holes, asked = [], 0
        for at, step in enumerate(self.trace.steps):
            asked += len(step.requests) - (step.role == "tool")
            if asked < 0 or step.gap == "turns":
                holes.append(at)
                asked = max(asked, 0)
        return holes


def _supersedes(later: Deed, deed: Deed) -> bool:
    """Whether it is another attempt at the same thing, so that only its ending matters."""
    if later.edit and deed.edit:
        return same_file(later.edit.path, deed.edit.path)
    if deed.command or deed.status == "partial":
        return deed.command is not None or not later.failed
    mine, theirs = (deed.ids, later.ids) if deed.ids else (set(deed.given[:1]), set(later.given))
    return not mine or 2 * len(mine & theirs) > len(mine)
