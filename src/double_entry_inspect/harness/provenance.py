"""What a log records so that its run can be repeated."""

import hashlib
import json
import platform
import subprocess
from collections.abc import Iterable
from functools import cache
from importlib import metadata
from pathlib import Path
from typing import Any

from double_entry_inspect.trace.workflow_runs import LOG_FORMAT, RUN_KEY

_PACKAGE = Path(__file__).resolve().parents[1]
_DEPENDENCIES = ("inspect-ai", "cel-expr-python", "pydantic", "jsonschema", "pyyaml")


def digest(texts: Iterable[str]) -> str:
    hasher = hashlib.sha256()
    for text in texts:
        hasher.update(text.encode(errors="backslashreplace") + b"\0")
    return hasher.hexdigest()


def data_record(samples: Iterable[str], **more: Any) -> dict[str, Any]:
    """A task's metadata, from a text for each of its samples."""
    record = {"format_version": LOG_FORMAT, **software(), "data_digest": digest(samples)}
    return {RUN_KEY: record | more}


@cache
def software() -> dict[str, Any]:
    return {
        "package_version": metadata.version("double-entry-inspect"),
        **_revision(),
        "python": platform.python_version(),
        "dependencies": {name: metadata.version(name) for name in _DEPENDENCIES},
    }


def _revision() -> dict[str, Any]:
    """Our own commit. Inspect's `revision` is that of whichever folder the eval ran in."""
    stamp = _PACKAGE / "revision.json"
    if stamp.exists():
        return dict(json.loads(stamp.read_text(encoding="utf-8")))
    root = _PACKAGE.parents[1]
    if (root / ".git").exists():
        try:
            commit, changes = (
                subprocess.check_output(["git", *words], cwd=root, text=True).strip()
                for words in (("rev-parse", "HEAD"), ("status", "--porcelain"))
            )
            return {"revision": commit, "dirty": bool(changes)}
        except (OSError, subprocess.CalledProcessError):
            pass
    return {"revision": None, "dirty": None}
