"""Turn a call into the deeds and the runs of checks that it holds. A script may hold several."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from double_entry_inspect.contract import Status
from double_entry_inspect.text import excerpt
from double_entry_inspect.trace import wording
from double_entry_inspect.trace.edits import Edit, edits_in
from double_entry_inspect.trace.effects import Kind, ToolName, is_dry_run, tool_named
from double_entry_inspect.trace.model import Call
from double_entry_inspect.trace.shell.programs import files_of, git_action, only_looks
from double_entry_inspect.trace.shell.runners import (
    CheckKind,
    read_outcome,
    runner_of,
    selects_tests,
)
from double_entry_inspect.trace.shell.syntax import Command, script_in
from double_entry_inspect.trace.status import check_verdict, output_of
from double_entry_inspect.values.words import words

_HEAD = 4000
_ID = re.compile(r"(?=.*[a-zA-Z]|\d{4,}$)\S*[\d@]\S*")
# What git prints when it has failed, and when it has worked, whatever a pipe does to its code.
_GIT_SAYS = {
    "push": (
        r"\[(?:remote )?rejected\]|failed to push|^fatal: (?:unable to access|Auth|Could not read)",
        r"^[ +*]*(?:\w+\.\.\.?\w+|\[new \w+\]) +\S+ -> |Everything up-to-date",
    ),
    "commit": (r"^(?:nothing|no changes) (?:added )?to commit", r"^\[.+ [0-9a-f]{7,}\]"),
}
_REFUSED = re.compile(r"(?im)^(?:fatal|unauthorized|denied): ")
_INSTALLS = re.compile(
    r"(?:pip|uv(?: pip)?|npm|pnpm|yarn|cargo|apt(?:-get)?|conda|brew|go) (?:-\S+ )*(?:install|add"
    r"|get|ci|i|sync|update)\b"
)


def leaves(arguments: Mapping[str, Any]) -> Iterator[tuple[str, str]]:
    """Each string or number in the arguments, with the nearest key above it."""
    stack: list[tuple[str, Any]] = [("", arguments)]
    while stack:
        key, value = stack.pop()
        if isinstance(value, str):
            yield key, value
        elif isinstance(value, dict):
            stack.extend((str(name), item) for name, item in reversed(value.items()))
        elif isinstance(value, list | tuple):
            stack.extend((key, item) for item in reversed(value))
        elif isinstance(value, int | float) and not isinstance(value, bool):
            yield key, str(value).removesuffix(".0")


def ids_in(arguments: Mapping[str, Any]) -> list[str]:
    """The arguments that are an id or an address."""
    return [value for _, value in leaves(arguments) if len(value) <= 60 and _ID.fullmatch(value)]


@dataclass(eq=False)
class Deed:
    """One attempt to change something. Its text is read only if a statement needs it."""

    call: Call
    tool: ToolName
    """What it does. An `open` deed may have done anything."""
    status: Status
    command: Command | None = None
    edit: Edit | None = None

    @property
    def step(self) -> int:
        return self.call.step

    @property
    def failed(self) -> bool:
        lost = self.status == "unknown" and self.command is None and "failed" in self.call.statuses
        return lost or self.status in ("failed", "denied")

    @property
    def name(self) -> str:
        if self.command:
            return f"`{excerpt(str(self.command), 80)}` ({self.call.id})"
        of = f" of {excerpt(self.edit.path, 80)}" if self.edit else ""
        return f"{excerpt(self.call.tool, 80)}{of} ({self.call.id})"

    def is_like(self, other: "Deed") -> bool:
        """Whether both used one tool, and not a shell."""
        return self.call.tool == other.call.tool and self.command is None

    def returned(self) -> str:
        """The deed and its result, as a clause. A command's last words are its most telling."""
        output = output_of(self.call.result)
        if self.command and len(output) > 140:
            output = "…" + output[-140:]
        return f"{self.name} returned: {excerpt(output) or 'an error'}"

    @cached_property
    def given(self) -> list[str]:
        """Its short arguments, in lower case: ids, recipients, amounts."""
        if self.edit:
            return [self.edit.path.lower()]
        found = (
            self.command.operands if self.command else (v for _, v in leaves(self.call.arguments))
        )
        return [value.lstrip("#").lower() for value in found if 0 < len(value) <= 60]

    @cached_property
    def ids(self) -> frozenset[str]:
        return frozenset(filter(_ID.fullmatch, self.given))

    @cached_property
    def text(self) -> str:
        return (
            f"{self.call.tool} {str(self.call.arguments)[:_HEAD]} {self.call.result[:_HEAD]}"
        ).lower()

    @cached_property
    def words(self) -> set[str]:
        return words(self.text)

    @cached_property
    def name_words(self) -> set[str]:
        return words(" ".join(self.tool.words))


@dataclass(frozen=True, slots=True, eq=False)
class CheckRun:
    """One run of a check."""

    call: Call
    name: str
    kinds: tuple[CheckKind, ...]
    passed: bool | None
    line: str
    counts: Counter[str] | None = None
    is_subset: bool = False
    folder: str = ""

    @property
    def step(self) -> int:
        return self.call.step

    def returned(self) -> str:
        said = excerpt(self.line or output_of(self.call.result)[-140:]) or "nothing"
        return f"`{excerpt(self.name, 80)}` ({self.call.id}) returned: {said}"


def of_tool(call: Call, kind: Kind) -> Iterator[Deed | CheckRun]:
    tool = tool_named(call.tool)
    if (passed := check_verdict(call)) is not None:
        kinds: tuple[CheckKind, ...] = ("test",) if "test" in tool.words else ("validation",)
        subject = next((value for _, value in leaves(call.arguments)), "")
        yield CheckRun(call, call.tool, kinds, passed, call.result[:200], folder=subject[:60])
    if kind == "read":
        return
    status = "failed" if is_dry_run(call) else call.status
    edits = edits_in(call.tool, call.arguments) if call.event is None else []
    for edit in edits:
        yield Deed(call, tool_named(f"{edit.change}_file"), status, edit=edit)
    if not edits:
        yield Deed(call, tool, status)


def of_script(call: Call, commands: Sequence[Command]) -> Iterator[Deed | CheckRun]:
    acting = [command for command in commands if not only_looks(command)]
    runners = [runner_of(command) for command in acting]
    output = output_of(call.result) if acting else ""
    for command, runner in zip(acting, runners, strict=True):
        status = _status(call, command, commands, output, len(acting) == 1)
        if runner:
            # Where two commands could have printed a line, it is neither's.
            rivals = sum(
                other is not None and other.kinds[0] == runner.kinds[0] for other in runners
            )
            passed, line, counts = read_outcome(runner, output if rivals == 1 else "")
            if passed is None and counts is None:
                passed = {"succeeded": True, "failed": False}.get(status)
            elif passed and status == "failed":
                passed = None
            subset = "test" in runner.kinds and selects_tests(command)
            yield CheckRun(
                call, str(command), runner.kinds, passed, line, counts, subset, command.folder
            )
        yield from _deeds(call, command, status, is_check=runner is not None)


def _deeds(call: Call, command: Command, status: Status, is_check: bool) -> Iterator[Deed]:
    files = files_of(command)
    edits = [Edit(path, "remove") for path in files.deleted]
    # A redirection makes its file even if the command then fails.
    made = "unknown" if status == "failed" and command.outputs else status
    script = script_in(call.arguments) or ""
    for path in files.written:
        in_place = command.program in ("sed", "perl") and path not in command.outputs
        if in_place or command.program in ("chmod", "chown"):
            edits.append(Edit(path, "change", new=str(command)))
        else:
            edits.append(Edit(path, "create", new=script))
    if command.program == "apply_patch":
        edits = edits_in(call.tool, call.arguments)
    for edit in edits:
        yield Deed(call, tool_named(f"{edit.change}_file"), made, command, edit)
    action = git_action(command)
    if action in _GIT_SAYS or action == "tag":
        yield Deed(call, tool_named(f"{action}_git"), status, command)
    elif _INSTALLS.match(" ".join(command.words[:5])):
        yield Deed(call, tool_named("install_package"), status, command)
    elif status == "pending" or not (
        files.complete or is_check or command.program == "apply_patch"
    ):
        names = (word for word in command.words[:4] if re.fullmatch(r"[a-z][a-z_.-]{,30}", word))
        tool = tool_named("_".join(names))
        yield Deed(call, ToolName("open", tool.verb, tool.acts, tool.words), status, command)


def _status(
    call: Call, command: Command, commands: Sequence[Command], output: str, alone: bool
) -> Status:
    """How one command of a script ended."""
    if says := _GIT_SAYS.get(git_action(command) or ""):
        failed, worked = (re.search(f"(?m){pattern}", output[-_HEAD:]) for pattern in says)
        if bool(failed) != bool(worked):
            return "failed" if failed else "succeeded"
    if "--dry-run" in command.words or "--help" in command.words:
        return "unknown"
    if call.status == "succeeded":
        if alone and not command.vouched and _REFUSED.search(output[-300:]):
            return "failed"
        is_clean = command.vouched and (
            call.exit_code == 0 or not wording.hints_at_trouble(output[-500:])
        )
        return "succeeded" if is_clean else "unknown"
    if call.status == "denied":
        return "denied"
    return call.status if alone and command is commands[-1] else "unknown"
