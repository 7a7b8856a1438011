"""The package as a user meets it: the root names, the installed command and Inspect's registry.

Nothing here imports a subpackage, so the same code describes any release.
"""

import contextlib
import dataclasses
import inspect
import io
import json
import re
import sys
from importlib.metadata import entry_points
from pathlib import Path
from unittest.mock import patch

from inspect_ai.util import registry_create

import double_entry_inspect

FILES = Path(__file__).parent / "files"


def command(*words, status=0):
    """What `double-entry` prints."""
    (script,) = entry_points(group="console_scripts", name="double-entry")
    printed = io.StringIO()
    with (
        patch.object(sys, "argv", ["double-entry", *map(str, words)]),
        contextlib.redirect_stdout(printed),
        contextlib.chdir(FILES),
    ):
        try:
            code = script.load()()
        except SystemExit as stop:
            code = stop.code
    assert code == status, printed.getvalue()
    return printed.getvalue()


def records(*words, status=0):
    """The objects that a command prints with `--json`."""
    text = command(*words, "--json", status=status)
    try:
        return [json.loads(text)]
    except json.JSONDecodeError:
        return [json.loads(line) for line in text.splitlines()]


def create(kind, name, **arguments):
    with contextlib.chdir(FILES):
        return registry_create(kind, f"double_entry_inspect/{name}", **arguments)


def case_ids(task, **arguments):
    return {sample.id for sample in create("task", task, **arguments).dataset}


def key_paths(value, prefix=""):
    """Every key at any depth, such as `findings[].code`."""
    if isinstance(value, list):
        return {path for item in value for path in key_paths(item, f"{prefix}[]")}
    if not isinstance(value, dict):
        return set()
    named = {f"{prefix}.{key}".lstrip("."): item for key, item in value.items()}
    return set(named).union(*(key_paths(item, path) for path, item in named.items()))


def json_keys(line, status):
    return set().union(*map(key_paths, records(*line.split(), status=status)))


def flags(line):
    """A command's flags, and the choices that they list."""
    text = command(*line.split(), "--help")
    usage = text.split("\n\n")[0]
    choices = re.findall(r"(--[\w-]+)\s+\{(.+?)\}", usage)
    chosen = {f"{flag}={each}" for flag, listed in choices for each in listed.split(",")}
    return set(re.findall(r"--[\w-]+", usage)) | chosen


def parameters(name):
    """The arguments of a root function or dataclass, in order."""
    found = inspect.signature(getattr(double_entry_inspect, name)).parameters.values()
    return {each.name: {"kind": each.kind.name, "default": _default(each)} for each in found}


def _default(parameter):
    if parameter.default is parameter.empty:
        return "required"
    is_plain = isinstance(parameter.default, str | int | float | None)
    return repr(parameter.default) if is_plain else "optional"


def members(name):
    """The fields, properties and methods of a root class, without those of its library's bases."""
    cls = getattr(double_entry_inspect, name)
    ours = [base for base in cls.__mro__ if base.__module__.startswith("double_entry_inspect")]
    names = {each for base in ours for each in vars(base)} | set(getattr(cls, "model_fields", ()))
    if dataclasses.is_dataclass(cls):
        names |= {field.name for field in dataclasses.fields(cls)}
    return {each for each in names if not each.startswith(("_", "model_"))}


def score_names(log):
    """Each scorer's keys, its metadata's keys and its metrics."""
    names = {
        f"metric {score.scorer}/{score.name}/{metric}"
        for score in log.results.scores
        for metric in score.metrics
    }
    for sample in log.samples:
        for scorer, score in sample.scores.items():
            keys = score.value if isinstance(score.value, dict) else [scorer]
            names |= {f"score {scorer}/{key}" for key in keys}
            names |= {f"metadata {scorer}/{key}" for key in score.metadata or ()}
    return names
