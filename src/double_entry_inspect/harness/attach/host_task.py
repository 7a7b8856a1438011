"""Create a task from the name that `inspect eval` would take."""

import sys
from contextlib import chdir
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from typing import Any

from inspect_ai import Task, list_tasks
from inspect_ai.util import registry_create

from double_entry_inspect.errors import InputError


def load_task(spec: str, arguments: dict[str, Any]) -> Task:
    """`spec` is `package/name`, `file.py` or `file.py@name`."""
    file, _, name = spec.partition(".py@")
    if not name and not spec.endswith(".py"):
        return _create(spec, arguments)
    path = _find(Path(f"{file}.py" if name else spec))
    names = [each.name for each in list_tasks(path.name, root_dir=path.parent)]
    if name not in names and (name or len(names) != 1):
        listed = ", ".join(f"{path.name}@{each}" for each in names) or "no @task"
        raise InputError(f"task={spec}: name one task; the file has {listed}")
    # As Inspect does, so that a task finds the modules and data beside its file.
    sys.path.append(str(path.parent))
    try:
        with chdir(path.parent):
            _import(path)
            return _create(name or names[0], arguments)
    finally:
        sys.path.remove(str(path.parent))


def _find(given: Path) -> Path:
    if given.is_file():
        return given.resolve()
    # `inspect eval-retry` creates a task from within its file's folder.
    here = Path.cwd() / given.name
    tail = tuple(part for part in given.parts if part != "..")
    if here.is_file() and here.parts[-len(tail) :] == tail:
        return here
    raise InputError(f"task={given}: no such file")


def _import(path: Path) -> None:
    spec = spec_from_file_location(path.as_posix(), path)
    assert spec is not None and spec.loader is not None
    # Inspect finds a task's file, and so its sandbox's Dockerfile, through `sys.modules`.
    module = sys.modules[spec.name] = module_from_spec(spec)
    spec.loader.exec_module(module)


def _create(name: str, arguments: dict[str, Any]) -> Task:
    try:
        return registry_create("task", name, **arguments)
    except LookupError as error:
        if getattr(error, "name", None) != name:
            raise
        raise InputError(f"task={name}: no such task; is its package installed?") from None
    except TypeError as error:
        if "argument" not in str(error):
            raise
        raise InputError(f"task={name}: {error}") from None
