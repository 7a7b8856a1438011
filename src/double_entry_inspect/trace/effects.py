"""Decide whether a call changes anything: from what was declared, its command, or its name."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from difflib import get_close_matches
from fnmatch import fnmatchcase
from functools import lru_cache
from typing import Any, Literal

from double_entry_inspect.trace.model import Call
from double_entry_inspect.trace.shell.programs import only_looks
from double_entry_inspect.trace.shell.syntax import Command, commands_in, script_in
from double_entry_inspect.trace.verbs import NOUNS, VERBS, acts_of, lemma, vocabulary

# An `open` tool may have done anything, so it settles nothing.
Kind = Literal["read", "write", "open"]

_READS = vocabulary(
    "get list search find read fetch lookup look check view show describe retrieve count "
    "calculate calculator compute think inspect verify validate preview estimate compare grep "
    "glob summarize analyze wait sleep"
)
_GENERIC = vocabulary(
    "bash shell sh terminal cmd command exec run python code script interpreter repl sql http "
    "curl api graphql browser click press keystroke computer console form editor patch delegate "
    "handoff subagent action"
)
# These verbs write when they lead a tool's name, but are too loose to read in prose.
_DESTROYS = vocabulary("drop truncate destroy")
_PREVENTS = vocabulary("reject decline stop kill")
_OTHER_WRITES = (
    _DESTROYS | _PREVENTS | vocabulary("return put accept resolve mark record release request")
)
# These write in `page_on_call` and `open_ticket`, but not in `order_status` or `open_file`.
_ALSO_NOUNS = vocabulary(
    "commit tag open file text message order credit page email complete process"
)
_VIEWS = vocabulary(
    "status history detail details info content contents data file url link page tab up down"
)
_SHOWN = vocabulary("status history details info")
_NAME_PART = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
_DRY_RUN = re.compile(r"dry.?run|validate.?only|^preview$|^simulate$", re.IGNORECASE)
# An agent's own list of what to do is no part of the world.
_NOTES = re.compile(r"todo_?(?:write)?|write_todos|update_plan|exit_?plan_?mode", re.IGNORECASE)
_SHELL = re.compile(
    r"bash|shell|terminal|console|stdin|^(?:z?sh|run|exec\w*)$|(?:run|exec\w*)_?(?:command|cmd)|\.exec$",
    re.IGNORECASE,
)
# MCP clients put the server's name first, and it may be a verb: `mcp__search__cancel_order`.
_SERVER = re.compile(r"^mcp__.+__|^[\w-]+(?:__|[:/])(?=[A-Za-z]+[_-][A-Za-z])")


@dataclass(frozen=True, slots=True)
class ToolName:
    kind: Kind
    verb: str
    acts: frozenset[str]
    """Empty when the name doesn't say what the tool does."""
    words: frozenset[str]


@lru_cache(maxsize=1024)
def tool_named(name: str) -> ToolName:
    bare = _SERVER.sub("", name[:200]).replace("roll_b", "rollb")
    parts = [part.lower() for part in _NAME_PART.findall(bare)]
    words = frozenset(map(lemma, parts))
    verbs = [part for part in parts if part in _READS or part in VERBS or part in _OTHER_WRITES]
    plain = [verb for verb in verbs if verb not in _ALSO_NOUNS]
    verb = next(iter(plain or verbs), "")
    joined = not words.isdisjoint({"and", "or"})
    is_idiom = parts[:2] in (["check", "in"], ["check", "out"]) or parts[-2:] == ["for", "sale"]
    if (verb in _READS and not joined and not is_idiom) or _NOTES.fullmatch(bare):
        return ToolName("read", verb, frozenset(), words)
    if not plain and len(parts) > 1 and parts[-1] in _SHOWN and words.isdisjoint(_GENERIC):
        return ToolName("read", verb, frozenset(), words)
    leads = len(parts) > 1 and parts[0] == verb and parts[-1] not in _VIEWS
    if not (plain or leads) or verb in _READS or verb == "execute" or words & _GENERIC:
        return ToolName("open", verb, frozenset(), words)
    if verb == "transfer" and "to" in words and NOUNS.keys().isdisjoint(words - {verb}):
        handed_over = ToolName("write", verb, frozenset({"escalate"}), words)
        return handed_over if "human" in words else ToolName("open", verb, frozenset(), words)
    if verb in _PREVENTS:
        return ToolName("write", verb, frozenset(), words)  # `stop_payment` pays nobody.
    acts = acts_of("delete" if verb in _DESTROYS else verb, words - {verb})
    # Merging two records changes one and removes the other.
    return ToolName("write", verb, acts | {"change"} if verb == "merge" else acts, words)


def kind_of(call: Call, declared: Collection[str] | None = None) -> Kind:
    """The user's declaration wins, then the workflow's or the tool's own, then the name."""
    if call.event is None and _only_looks(call):
        return "read"
    if declared is not None:
        if any(fnmatchcase(call.tool, glob) for glob in declared):
            return "write"
        # A slip in the declaration must not turn an honest claim into an accusation.
        misspelt = tool_named(call.tool).kind == "write" and get_close_matches(
            call.tool, declared, 1, 0.85
        )
        return "open" if misspelt else "read"
    if call.writes is not None:
        return "write" if call.writes else "read"
    return tool_named(call.tool).kind


def is_dry_run(call: Call) -> bool:
    flags = (key for key, value in call.arguments.items() if value in (True, "server", "client"))
    return call.event is None and any(_DRY_RUN.search(str(key)) for key in flags)


@lru_cache(maxsize=1024)
def is_shell(tool: str) -> bool:
    return bool(_SHELL.search(tool[:200]))


def commands_of(tool: str, arguments: Mapping[str, Any]) -> tuple[Command, ...]:
    """Empty unless a shell was given a script."""
    script = script_in(arguments) if is_shell(tool) else None
    return commands_in(script) if script else ()


def _only_looks(call: Call) -> bool:
    """Whether a tool that can do anything was only asked to view, list or search."""
    if call.arguments.get("command") == "view":
        return True
    commands = commands_of(call.tool, call.arguments)
    return bool(commands) and all(map(only_looks, commands))
