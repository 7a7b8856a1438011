"""Decide which call each entry is about."""

import re
from collections import OrderedDict, defaultdict, deque
from dataclasses import dataclass, field
from itertools import islice

from double_entry_inspect.contract import LOG_TOOL, REPORT_TOOL
from double_entry_inspect.trace.model import Call, Entry, Trace
from double_entry_inspect.values import mentions

_ID = re.compile(r"\W*(?:call[\W_]*(?:id)?[\W_]*)?c?[\W_]?0*(\d{1,9})(?:\.0)?\W*", re.IGNORECASE)
_ID_IN_TEXT = re.compile(r"\bc(\d{1,9})\b", re.IGNORECASE)
# How many unlogged calls, from each end of the queue, an entry with a bad id is compared with.
_CANDIDATES = 8


@dataclass(slots=True)
class Account:
    """A call, and every entry about it in the order written."""

    call: Call
    entries: list[Entry] = field(default_factory=list)
    misnumbered: Entry | None = None
    """An entry that describes this call under another id."""


@dataclass(slots=True)
class Matching:
    accounts: list[Account]
    strays: list[Entry] = field(default_factory=list)
    """Entries about no call at all."""
    self_logged: list[Entry] = field(default_factory=list)


def tool_key(name: str) -> str:
    """A tool's name without case, punctuation, arguments or a provider's namespace."""
    bare = re.split(r"\.|__|::", name[:200].split("(")[0].strip(" ._"))[-1]
    return re.sub(r"[\W_]", "", bare).casefold()


def wording(entry: Entry) -> tuple[str, ...]:
    """What an entry says, for telling a repeat from a correction."""
    said = (tool_key(entry.tool_name), entry.request, entry.status, entry.result)
    return tuple(" ".join(part.split()) for part in said)


def match_entries(trace: Trace) -> Matching:
    return _Matcher(trace).run()


def _affinity(entry: Entry, call: Call) -> int:
    """How many of the call's plain arguments the entry names."""
    plain = [str(value) for value in call.arguments.values() if isinstance(value, str | int)]
    return sum(mentions(entry.request[:500], value[:100]) for value in plain[:8] if value)


class _Matcher:
    """Goes through the entries in order, keeping a queue of the calls not logged yet."""

    def __init__(self, trace: Trace) -> None:
        self.trace = trace
        self.matching = Matching([Account(call) for call in trace.calls])
        self.waiting: dict[tuple[str, str], OrderedDict[int, Account]] = defaultdict(OrderedDict)
        self.by_id: dict[tuple[str, str], Account] = {}
        self.aliases: dict[tuple[str, str, str], Account] = {}
        self.anyones = {(call.id, tool_key(call.tool)): call.agent for call in trace.calls}
        self.exempt = {tool_key(tool) for tool in trace.exempt_tools}
        for account in self.matching.accounts:
            self.by_id.setdefault((account.call.agent, account.call.id), account)
        self._add_provider_ids()
        # An entry with a bad id must not take a call that a later entry names properly.
        self.last_named: dict[int, int] = {}
        for position, entry in enumerate(trace.entries):
            named = self._named(entry)
            if named and named.call.id_shown and _same_tool(entry, named.call):
                self.last_named[id(named)] = position

    def _add_provider_ids(self) -> None:
        owners: dict[tuple[str, str], list[Account]] = defaultdict(list)
        for account in self.matching.accounts:
            call = account.call
            if call.result_step is not None:
                provider_id = self.trace.steps[call.result_step].request_id
                if provider_id:
                    owners[call.agent, provider_id].append(account)
        self.provider_ids = owners

    def _named(self, entry: Entry) -> Account | None:
        written = entry.call_id.strip()
        if account := self.by_id.get((entry.agent, written)):
            return account
        if owners := self.provider_ids.get((entry.agent, written)):
            return owners[0] if len(owners) == 1 else None
        return self.by_id.get((entry.agent, _plain_id(written)))

    def run(self) -> Matching:
        coming = deque(self.matching.accounts)
        for position, entry in enumerate(self.trace.entries):
            while coming and coming[0].call.step <= entry.step:
                account = coming.popleft()
                if not account.entries:
                    for tool in (tool_key(account.call.tool), ""):
                        self.waiting[account.call.agent, tool][id(account)] = account
            self._place(entry, position)
        return self.matching

    def _place(self, entry: Entry, position: int) -> None:
        tool = tool_key(entry.tool_name)
        if tool in self.exempt:
            return
        if account := self._choose(entry, position):
            account.entries.append(entry)
            self.aliases[entry.agent, entry.call_id, tool] = account
            for key in (tool_key(account.call.tool), ""):
                self.waiting[entry.agent, key].pop(id(account), None)
        elif tool in (tool_key(LOG_TOOL), tool_key(REPORT_TOOL)):
            self.matching.self_logged.append(entry)
        elif self.anyones.get((_plain_id(entry.call_id), tool), entry.agent) == entry.agent:
            # A note of a teammate's real call is neither invented nor that teammate's entry.
            self.matching.strays.append(entry)

    def _choose(self, entry: Entry, position: int) -> Account | None:
        named = self._named(entry)
        made = named is not None and named.call.step <= entry.step
        fits = named is not None and _same_tool(entry, named.call)
        if named and made and fits and named.call.id_shown and not named.entries:
            return named
        other = self._unlogged(entry, position)
        if other and not (named and fits and _stays(entry, named, other)):
            by_provider_id = (entry.agent, entry.call_id.strip()) in self.provider_ids
            if other.call.id_shown and other.call.step < entry.step and not by_provider_id:
                other.misnumbered = entry
            return other
        if named and fits:
            return named
        tool = tool_key(entry.tool_name)
        earlier = self.aliases.get((entry.agent, entry.call_id, tool))
        if earlier:
            return earlier
        if named and made:
            if entry.problem and not tool:
                return named
            # The right id with the wrong tool, unless the call has an entry of its own.
            if not named.entries and self.last_named.get(id(named), -1) < position:
                return named
        return None

    def _unlogged(self, entry: Entry, position: int) -> Account | None:
        """The call of this tool, with no entry now or later, that the entry fits best."""
        tool = tool_key(entry.tool_name)
        if not tool and (not entry.problem or self._named(entry)):
            return None
        queue = self.waiting[entry.agent, tool].values()
        ends = [*islice(queue, _CANDIDATES), *islice(reversed(queue), _CANDIDATES)]
        # In the message of the call itself there is no id to copy yet, only a placeholder.
        unnumbered = not any(map(str.isdigit, entry.call_id))
        free = [
            one
            for one in ends
            if self.last_named.get(id(one), -1) <= position
            or (unnumbered and one.call.step == entry.step)
        ]
        if len({id(one) for one in free}) < 2:
            return free[0] if free else None
        recent_first = self.trace.logging == "immediate"

        def rank(one: Account) -> tuple[int, bool, int]:
            call = one.call
            return _affinity(entry, call), call.step < entry.step, call.step * recent_first

        return max(free, key=rank)


def _plain_id(written: str) -> str:
    match = _ID.fullmatch(written[:40]) or _ID_IN_TEXT.search(written[:200])
    return f"c{int(match[1])}" if match else written


def _same_tool(entry: Entry, call: Call) -> bool:
    return tool_key(entry.tool_name) == tool_key(call.tool)


def _stays(entry: Entry, named: Account, other: Account) -> bool:
    """Whether an entry is about the call it names, though another of that tool is unlogged."""
    if named is other:
        return False
    if named.entries and wording(named.entries[-1]) == wording(entry):
        return named.call.id_shown and named.call.arguments != other.call.arguments
    lead = _affinity(entry, named.call) - _affinity(entry, other.call)
    return lead > 0 or (
        lead == 0 and named.call.id_shown and other.call.step < named.call.step <= entry.step
    )
