"""What editor tools and patches do to files."""

import re
from collections.abc import Iterator, Mapping
from typing import Any, Literal, NamedTuple

from double_entry_inspect.trace.effects import tool_named
from double_entry_inspect.trace.verbs import vocabulary

_PATH_KEYS = ("file_path", "path", "filePath", "filename", "file", "target_file", "notebook_path")
_OLD_KEYS = ("old_string", "old_str", "oldString", "old_text")
_NEW_KEYS = ("new_string", "new_str", "newString", "new_text", "content", "file_text", "new_source")
_EDITORS = vocabulary("edit editor write replace patch insert")
_PATCHED = re.compile(r"^\*\*\* (Add|Update|Delete) File: (.+)$", re.MULTILINE)

Change = Literal["create", "change", "remove"]
_PATCH_VERBS: dict[str, Change] = {"Add": "create", "Update": "change", "Delete": "remove"}


class Edit(NamedTuple):
    path: str
    change: Change
    old: str = ""
    new: str = ""


def path_in(arguments: Mapping[str, Any]) -> str:
    return _first(arguments, _PATH_KEYS)


def edits_in(tool: str, arguments: Mapping[str, Any]) -> list[Edit]:
    """Empty unless the call edits files. A patch may be any argument, even a shell's."""
    for value in arguments.values():
        for text in value if isinstance(value, list) else (value,):
            if isinstance(text, str) and "*** Begin Patch" in text:
                return list(_patched(text))
    path, named = path_in(arguments), tool_named(tool)
    if not path:
        return []
    if "file" in named.words and "remove" in named.acts:
        return [Edit(path, "remove")]
    if named.words.isdisjoint(_EDITORS) and not {"create", "file"} <= named.words:
        return []
    several = arguments.get("edits")
    parts = [p for p in several if isinstance(p, Mapping)] if isinstance(several, list) else []
    old = "\n".join(_first(part, _OLD_KEYS) for part in parts or [arguments])
    new = "\n".join(_first(part, _NEW_KEYS) for part in parts or [arguments])
    is_whole = "content" in arguments or "file_text" in arguments
    return [Edit(path, "create" if is_whole else "change", old, new)]


def _first(arguments: Mapping[str, Any], keys: tuple[str, ...]) -> str:
    return next((value for key in keys if isinstance(value := arguments.get(key), str)), "")


def _patched(patch: str) -> Iterator[Edit]:
    pieces = _PATCHED.split(patch)
    for verb, path, body in zip(pieces[1::3], pieces[2::3], pieces[3::3], strict=True):
        old, new = ("\n".join(re.findall(rf"(?m)^{mark}(.*)", body)) for mark in ("-", r"\+"))
        yield Edit(path.strip(), _PATCH_VERBS[verb], old, new)


def same_file(one: str, other: str) -> bool:
    """Whether either path is the end of the other, since the working folder is rarely known."""
    short, long = sorted((p.lower().removeprefix("./").strip("/") for p in (one, other)), key=len)
    return bool(short) and (long == short or long.endswith(f"/{short}"))
