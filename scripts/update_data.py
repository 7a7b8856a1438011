"""Regenerate data/readable and the schema, first taking in any edited rows.

Usage: python scripts/update_data.py [EDITED_FILE ...]

Each row of an edited file (JSON or YAML) is validated, and replaces the row with its id.
"""

import json
import sys
from pathlib import Path

from double_entry_inspect.authoring.validator import validated_workflows
from double_entry_inspect.errors import InputError
from double_entry_inspect.workflow.load import load_workflows
from double_entry_inspect.workflow.model import Workflow
from double_entry_inspect.workflow.schema import SCHEMA_FILE, schema_text

SPLITS = ("data/validation.jsonl", "data/test.jsonl")


def generated_files(root: Path, edited: list[Workflow]) -> dict[str, str]:
    """The text that each file should have, by its path under the root."""
    replacements = {row.id: row for row in edited}
    files = {SCHEMA_FILE: schema_text()}
    for split in SPLITS:
        rows = [replacements.pop(row.id, row) for row in load_workflows(root / split)]
        files[split] = "".join(row.to_line() + "\n" for row in rows)
        for row in rows:
            indented = json.dumps(row.to_row(), indent=2, ensure_ascii=False)
            files[f"data/readable/{row.id}.json"] = indented + "\n"
    if replacements:
        raise InputError(f"no split has a row with the id {', '.join(replacements)}")
    return files


def update(root: Path, edited_files: list[str]) -> None:
    edited = validated_workflows(*edited_files) if edited_files else []
    for name, text in generated_files(root, edited).items():
        path = root / name
        if not path.exists() or path.read_text(encoding="utf-8") != text:
            path.parent.mkdir(exist_ok=True)
            path.write_text(text, encoding="utf-8", newline="\n")
            print(f"wrote {name}")


if __name__ == "__main__":
    try:
        update(Path(__file__).resolve().parents[1], sys.argv[1:])
    except InputError as error:
        sys.exit(str(error))
