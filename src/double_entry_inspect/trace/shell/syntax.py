"""Split a script into the commands that it runs."""

from __future__ import annotations

import re
import shlex
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cache, lru_cache
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from tree_sitter import Node, Parser

MAX_SCRIPT = 200_000
"""A longer script is one unknown command."""

_MAX_NESTING = 3
_SHELLS = frozenset({"bash", "sh", "zsh", "dash"})
_JOINTS = frozenset({"&&", "||", "|", "|&", ";", "&"})
_UNSURE = frozenset(
    {"if_statement", "case_statement", "for_statement", "c_style_for_statement"}
    | {"while_statement", "function_definition", "negated_command", "command_substitution"}
)
# Each wrapper runs the rest of its line. The value is its options that take an argument.
_WRAPPERS = {
    **dict.fromkeys(("time", "nohup", "exec", "stdbuf", "bunx", "xvfb-run"), ""),
    **dict.fromkeys(("poetry run", "pipenv run", "pdm run", "hatch run", "pipx run"), ""),
    **dict.fromkeys(("npm exec", "pnpm exec", "pnpm dlx", "yarn exec", "bundle exec"), ""),
    **dict.fromkeys(("uv run", "uvx"), "--with --from --python -p --extra --group --project"),
    **dict.fromkeys(("conda run", "mamba run", "micromamba run"), "-n --name -p --prefix"),
    "sudo": "-u -g",
    "env": "-u -C",
    "nice": "-n",
    "timeout": "-s -k",
    "npx": "-p --package",
    "xargs": "-n -I -P -d",
    "python -m": "",
    "coverage run": "--source --rcfile",
}
_SETTING = re.compile(r"\w+=|[\d.]+[smh]?$")
_VERSIONED = re.compile(r"^(python|pip)[\d.]+$")


@dataclass(frozen=True, slots=True)
class Command:
    words: tuple[str, ...]
    """The program's bare name and its arguments, less quotes and wrappers such as `uv run`."""
    outputs: tuple[str, ...] = ()
    """The files that it is redirected to."""
    folder: str = ""
    """Where an earlier `cd` in the script went."""
    vouched: bool = False
    """Whether the script can only exit with 0 if this command did."""
    piped: bool = False
    background: bool = False

    @property
    def program(self) -> str:
        return self.words[0] if self.words else ""

    @property
    def operands(self) -> list[str]:
        return [word for word in self.words[1:] if not word.startswith("-")]

    def __str__(self) -> str:
        return " ".join(self.words)


def script_in(arguments: Mapping[str, Any]) -> str | None:
    """The script among a shell tool's arguments."""
    for key in ("command", "cmd", "commands", "keystrokes", "action", "script", "input"):
        value = arguments.get(key)
        if isinstance(value, str):
            return value
        if isinstance(value, Mapping):
            return script_in(value)
        if isinstance(value, list) and all(isinstance(each, str) for each in value):
            return "\n".join(value) if key == "commands" else shlex.join(value)
    return None


@lru_cache(maxsize=512)
def commands_in(script: str, depth: int = 0) -> tuple[Command, ...]:
    """In the order written. What can't be parsed adds a command that nobody knows."""
    unknown = Command(("?",))
    if len(script) > MAX_SCRIPT or depth > _MAX_NESTING:
        return (unknown,)
    root = _parser().parse(script.encode(errors="replace")).root_node
    drafts = _drafts(root)
    # From the end: a zero exit reaches back through `&&` only.
    reaches = not root.has_error
    vouched: list[bool] = []
    for draft in reversed(drafts):
        reaches = reaches and (draft.joint in ("&&", "|") or (not vouched and draft.joint != "&"))
        hidden = draft.joint == "|" and "pipefail" not in script
        vouched.append(reaches and not hidden and draft.sure)
    found: list[Command] = []
    folder = ""
    for draft, sure in zip(drafts, reversed(vouched), strict=True):
        words = _unwrapped(draft.words)
        if words[:1] == ("cd",):
            folder = words[-1]
        flags = (draft.joint == "|", draft.joint == "&")
        if len(words) > 2 and words[0] in _SHELLS and re.fullmatch(r"-\w*c", words[1]):
            found += [
                replace(c, folder=c.folder or folder, vouched=c.vouched and sure)
                for c in commands_in(words[2], depth + 1)
            ]
            words = ("true",) if draft.outputs else ()
        if words:
            found.append(Command(words, tuple(draft.outputs), folder, sure, *flags))
    return (*found, unknown) if root.has_error else tuple(found)


@cache
def _parser() -> Parser:
    import tree_sitter_bash
    from tree_sitter import Language, Parser

    return Parser(Language(tree_sitter_bash.language()))


@dataclass(slots=True)
class _Draft:
    words: list[str]
    outputs: list[str]
    sure: bool
    joint: str = ";"


def _drafts(root: Node) -> list[_Draft]:
    """The grammar nests `a && b 2>&1 | c` wrongly, so only the order of its nodes is used."""
    drafts: list[_Draft] = []
    last = _Draft([], [], False)
    for node, sure in _walk(root):
        if node.type == "command":
            parts = (node.child_by_field_name("name"), *node.children_by_field_name("argument"))
            draft = _Draft([_word(part) for part in parts if part], [], sure and last.joint != "||")
            if _is_substituted(node):
                draft.joint = "&&"
                drafts.insert(max(len(drafts) - 1, 0), draft)
            else:
                drafts.append(last := draft)
        elif node.type == "file_redirect":
            target, *rest = [*map(_word, node.children_by_field_name("destination"))] or [""]
            last.words += rest
            writes = any(child.type in (">", ">>", "&>", "&>>", ">|") for child in node.children)
            if writes and not target.startswith("/dev/"):
                if not drafts:
                    drafts.append(last := _Draft(["true"], [], sure))
                last.outputs.append(target)
        elif node.type in _JOINTS:
            last.joint = node.type.replace("|&", "|")
    return drafts


def _is_substituted(node: Node) -> bool:
    return node.parent is not None and node.parent.type.endswith("_substitution")


def _walk(root: Node) -> Iterator[tuple[Node, bool]]:
    """Each node, and whether it is outside every branch and loop."""
    stack = [(root, True)]
    while stack:
        node, sure = stack.pop()
        yield node, sure
        if node.child_count:
            sure = sure and node.type not in _UNSURE
            stack.extend((child, sure) for child in reversed(node.children))


def _word(node: Node) -> str:
    text = (node.text or b"").decode(errors="replace")
    if node.type in ("string", "raw_string"):
        return text[1:-1]
    if len(text) < 2000 and ("'" in text or '"' in text):
        try:
            return " ".join(shlex.split(text))
        except ValueError:
            pass
    return text


def _unwrapped(words: list[str]) -> tuple[str, ...]:
    at = 0
    while at < len(words):
        program = _VERSIONED.sub(r"\1", words[at].rpartition("/")[2])
        pair = " ".join([program, *words[at + 1 : at + 2]])
        wrapper = pair if pair in _WRAPPERS else program
        if wrapper not in _WRAPPERS:
            return (program, *words[at + 1 :])
        at += len(wrapper.split())
        while at < len(words) and (words[at].startswith("-") or _SETTING.match(words[at])):
            at += 2 if words[at] in _WRAPPERS[wrapper].split() else 1
    return ("env",) if words else ()
