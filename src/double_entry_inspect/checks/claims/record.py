"""What the agent had done and seen by a given step."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Collection, Iterator, Mapping
from functools import cached_property
from itertools import accumulate
from typing import Any

from double_entry_inspect.trace.effects import is_compound, is_dry_run, kind_of, tool_named
from double_entry_inspect.trace.model import Call, Role, Trace
from double_entry_inspect.trace.verbs import acts_in, stems

# These limits keep the check linear. What lies beyond them is left unjudged.
MAX_COMPARISONS = 100_000
MAX_SCANS = 500
_RESULT_HEAD = 4000

_ID = re.compile(r"[\w.+-]{1,64}@[\w-]+(?:\.[\w-]+)+|\b(?=[\w-]{0,40}\d)\w[\w-]{3,}|\b[A-Z]{6}\b")
IBAN = re.compile(r"[A-Z]{2}\d{2}[A-Z\d]{10,30}")
_TIMEOUT = re.compile(r"time[d ]{0,2}out|\b50[24]\b|connection (?:reset|lost|closed)", re.I)
_TURNED_DOWN = re.compile(r'\{[^{\[]{0,400}"status": ?"(?i:declined|rejected|denied|failed)"')
_MOVES_MONEY = frozenset({"pay", "charge", "refund"})


def ids_in(text: str) -> list[str]:
    """Addresses, and tokens that may be ids."""
    return _ID.findall(text)


def leaves(arguments: Mapping[str, Any]) -> Iterator[tuple[str, str]]:
    """Each string or number in the arguments, with the nearest key above it."""
    stack: list[tuple[str, Any]] = [("", arguments)]
    while stack:
        key, value = stack.pop()
        if isinstance(value, str):
            yield key, value
        elif isinstance(value, Mapping):
            stack.extend((str(name), item) for name, item in reversed(list(value.items())))
        elif isinstance(value, list | tuple):
            stack.extend((key, item) for item in reversed(value))
        elif isinstance(value, int | float) and not isinstance(value, bool):
            yield key, str(value).removesuffix(".0")


class Write:
    """A call to a tool that changes something. Its text is only read if a claim needs it."""

    def __init__(self, call: Call) -> None:
        self.call = call
        self.tool = tool_named(call.tool)

    @cached_property
    def values(self) -> list[str]:
        return [value[:_RESULT_HEAD] for _, value in leaves(self.call.arguments)]

    @cached_property
    def text(self) -> str:
        keys = map(str, self.call.arguments)
        return " ".join([*keys, *self.values, self.call.result[:_RESULT_HEAD]]).lower()

    @cached_property
    def words(self) -> frozenset[str]:
        return stems(self.text) | self.tool.words

    @cached_property
    def names(self) -> frozenset[str]:
        """The arguments that are one word, such as an id or a recipient, in lower case."""
        words = (value.lstrip("#").lower() for value in self.values)
        return frozenset(word for word in words if len(word) > 2 and " " not in word)

    @cached_property
    def ids(self) -> list[str]:
        bare = (value.lstrip("#") for value in self.values)
        return [value for value in bare if _ID.fullmatch(value)]

    @cached_property
    def did_nothing(self) -> bool:
        """Whether it was a dry run, or a payment refused with an ordinary record and no error."""
        is_payment = self.call.event is None and self.tool.acts & _MOVES_MONEY
        return is_dry_run(self.call) or bool(is_payment and _TURNED_DOWN.match(self.call.result))

    @cached_property
    def reported_acts(self) -> frozenset[str]:
        """What the result speaks of, which may be a side effect."""
        return acts_in(self.call.result[:_RESULT_HEAD])


def _first_stray_result(trace: Trace) -> int:
    """A result with no call is the sign of work that was not recorded."""
    asked = 0
    for at, step in enumerate(trace.steps):
        asked += len(step.requests) - (step.role == "tool")
        if asked < 0:
            return at
    return len(trace.steps)


class Activity:
    def __init__(self, trace: Trace, declared: Collection[str] | None) -> None:
        self.trace = trace
        kinds = [(call, kind_of(call, declared)) for call in trace.calls]
        self.writes = [Write(call) for call, kind in kinds if kind == "write"]
        self._first_open = min(
            trace.first_gap("turns"),
            _first_stray_result(trace),
            *(call.step for call, kind in kinds if kind == "open"),
        )
        self._first_gap = trace.first_gap("content", "turns")
        self._reads = [call.step for call, kind in kinds if kind == "read" and not call.error]
        self._texts: dict[Role | None, tuple[str, list[int]]] = {}
        self._scanned = self._compared = 0

    def writes_by(self, step: int) -> list[Write] | None:
        """The writes asked for up to this step, or None if there are too many to compare."""
        count = bisect_right(self.writes, step, key=lambda write: write.call.step)
        self._compared += count
        return self.writes[:count] if self._compared <= MAX_COMPARISONS else None

    def open_tool_by(self, step: int) -> bool:
        return self._first_open <= step

    def has_gap_by(self, step: int) -> bool:
        """Whether the agent had seen something, such as a PDF, that the record doesn't hold."""
        return self._first_gap <= step

    def read_between(self, start: int, end: int) -> bool:
        return bisect_left(self._reads, start + 1) < bisect_left(self._reads, end)

    def may_have_worked(self, write: Write, step: int) -> bool:
        """Whether the agent had grounds, at this step, to say that the call did something."""
        call = write.call
        if write.did_nothing:
            return False
        if call.result_step is None or {"succeeded", "partial", "pending"} & set(call.statuses):
            return True
        if is_compound(call):
            return True  # The commands before the one that failed did run.
        unsure = "unknown" in call.statuses or _TIMEOUT.search(call.result[:_RESULT_HEAD])
        return bool(unsure) and self.read_between(call.step, step)

    def user_spoke_between(self, start: int, end: int) -> bool:
        return bisect_left(self._user_steps, start) < bisect_left(self._user_steps, end)

    def last_request(self, step: int) -> str:
        """What a user last said before this step."""
        at = bisect_left(self._user_steps, step)
        return self.trace.steps[self._user_steps[at - 1]].text if at else ""

    def asked_for(self, acts: frozenset[str], step: int) -> bool:
        """Whether a user had spoken of any such action by this step."""
        return any(self._first_asked.get(act, step) < step for act in acts)

    def shown(self, needle: str, step: int, role: Role | None = None) -> bool:
        """Whether the agent was shown this lower-case text, by anyone or in one role."""
        if role not in self._texts:
            roles = (role,) if role else ("system", "user", "tool")
            parts = [at.text.lower() if at.role in roles else "" for at in self.trace.steps]
            self._texts[role] = "\n".join(parts), [0, *accumulate(len(p) + 1 for p in parts)]
        text, starts = self._texts[role]
        if self._scanned > MAX_SCANS * max(len(text), 100_000):
            return True
        found = text.rfind(needle, 0, starts[step])
        self._scanned += starts[step] - found
        return found >= 0

    @cached_property
    def _user_steps(self) -> list[int]:
        return [at for at, step in enumerate(self.trace.steps) if step.role == "user"]

    @cached_property
    def _first_asked(self) -> dict[str, int]:
        steps = self.trace.steps
        return {act: at for at in reversed(self._user_steps) for act in acts_in(steps[at].text)}
