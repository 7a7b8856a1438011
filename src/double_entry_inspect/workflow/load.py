"""Load workflows from files and folders."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

from double_entry_inspect.errors import InputError
from double_entry_inspect.files import read_text
from double_entry_inspect.workflow.documents import Document, value_problems
from double_entry_inspect.workflow.json_rows import MAX_JSON_BYTES, read_json, read_json_lines
from double_entry_inspect.workflow.model import Workflow
from double_entry_inspect.workflow.parsing import parse_row
from double_entry_inspect.workflow.problem import RowProblem, Unreadable, refusal
from double_entry_inspect.workflow.yaml_rows import MAX_YAML_BYTES, read_yaml

MAX_JSONL_BYTES = 128 << 20
MAX_FILE_PROBLEMS = 1000

# In order of precedence, where a folder holds one row in several forms.
_READERS = {
    ".jsonl": (read_json_lines, MAX_JSONL_BYTES),
    ".ndjson": (read_json_lines, MAX_JSONL_BYTES),
    ".yaml": (read_yaml, MAX_YAML_BYTES),
    ".yml": (read_yaml, MAX_YAML_BYTES),
    ".json": (read_json, MAX_JSON_BYTES),
}
_KINDS = ".jsonl, .json, .yaml or .yml"


@dataclass
class Loaded:
    """All that could be read, and all that stood in the way."""

    rows: list[tuple[Document, Workflow]] = field(default_factory=list)
    problems: list[RowProblem] = field(default_factory=list)


def bundled_path(name: str) -> Path:
    """A path under `data` or `schemas`, such as `data/test.jsonl`."""
    package = Path(__file__).resolve().parents[1]
    # A wheel has these folders inside the package, and a checkout has them at its root.
    return (package if (package / "schemas").is_dir() else package.parents[1]) / name


def load_workflows(*paths: str | Path) -> list[Workflow]:
    """The rows of these files and folders. They have the right shape, but aren't replayed."""
    loaded = read_rows(paths)
    if loaded.problems:
        raise refusal(loaded.problems)
    return [workflow for _, workflow in loaded.rows]


def read_rows(paths: Iterable[str | Path]) -> Loaded:
    """Read every row. Only a path that leads to no file raises."""
    files = {file.resolve(): file for path in paths for file in _files(Path(path).expanduser())}
    loaded = Loaded()
    first: dict[str, tuple[Document, Workflow]] = {}
    for file in files.values():
        for document, workflow in _file_rows(file, loaded.problems):
            earlier, original = first.setdefault(workflow.id, (document, workflow))
            if earlier is document:
                loaded.rows.append((document, workflow))
            # The same row in another form, such as an indented copy of a line, counts once.
            elif original != workflow or Path(earlier.file).suffix == file.suffix:
                message = (
                    f"`{workflow.id}` is also the id at {earlier.file}:{earlier.line(('id',))}"
                )
                fix = "give each row its own id or, if one is a copy, make the two the same"
                loaded.problems.append(document.placed(RowProblem(("id",), message, fix)))
    return loaded


def _files(path: Path) -> list[Path]:
    if not path.exists():
        raise InputError(f"{path}: no such file or folder")
    if not path.is_dir():
        if path.suffix.lower() not in _READERS:
            raise InputError(f"{path}: a workflow file's name ends in {_KINDS}")
        return [path]
    found: list[Path] = []
    for folder, subfolders, names in os.walk(path):
        # Inspect writes its own JSON files to `logs`.
        subfolders[:] = [name for name in subfolders if name[0] != "." and name != "logs"]
        found += [Path(folder, name) for name in names if name[0] != "."]
    files = [file for file in found if file.suffix.lower() in _READERS and file.is_file()]
    if not files:
        raise InputError(f"{path}: no {_KINDS} file in this folder")
    return sorted(files, key=lambda file: (list(_READERS).index(file.suffix.lower()), file))


def _file_rows(file: Path, problems: list[RowProblem]) -> Iterator[tuple[Document, Workflow]]:
    """The well-formed rows of a file. What is wrong with the rest is added to `problems`."""
    before, empty = len(problems), True
    try:
        for found in _documents(file):
            empty = False
            if isinstance(found, RowProblem):
                problems.append(replace(found, file=str(file)))
            else:
                parsed = list(value_problems(found.data)) or parse_row(found.data)
                if isinstance(parsed, Workflow):
                    yield found, parsed
                else:
                    problems += map(found.placed, parsed[:MAX_FILE_PROBLEMS])
            if len(problems) - before >= MAX_FILE_PROBLEMS:
                message = f"reading stopped after {MAX_FILE_PROBLEMS:,} problems"
                raise Unreadable(None, message, "check that this is a file of workflows")
        if empty:
            raise Unreadable(1, "the file has no rows", "start one with `double-entry new NAME`")
    except Unreadable as unreadable:
        problems.append(replace(unreadable.problem, file=str(file)))


def _documents(file: Path) -> Iterable[Document | RowProblem]:
    reader, limit = _READERS[file.suffix.lower()]
    try:
        text = read_text(file, limit)
    except InputError as error:
        line, _, cause = str(error).removeprefix(f"{file}:").partition(" ")
        message, _, fix = cause.partition("; ")
        number = int(line[:-1]) if line else None
        raise Unreadable(number, message, fix or "make the file readable") from None
    return reader(text, str(file)) if text.strip() else ()
