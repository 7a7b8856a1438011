"""The words and identifiers that an agent has had in front of it."""

import re
from typing import Any

from double_entry_inspect.workflow.model import Workflow
from double_entry_inspect.workflow.prompts import tool_specs
from double_entry_inspect.workflow.templates import as_text

IDENTIFIER = re.compile(r".+@.+|[^\W\d].*(?:[-_]\w*\d|\d\d\d).*")
_WORD = re.compile(r"\w+(?:[-.+@]\w+)*")


def opening_words(workflow: Workflow) -> set[str]:
    offered = [
        [spec.name, spec.description, spec.parameters.json_schema()]
        for spec in tool_specs(workflow, "off")
    ]
    return words([[message.content for message in workflow.messages], offered])


def spellings(value: Any) -> dict[str, str]:
    # In JSON, an escape such as \n would run into the word after it.
    text = re.sub(r"\\+[nrt]", " ", as_text(value))
    return {word.casefold(): word for word in _WORD.findall(text)}


def words(value: Any) -> set[str]:
    """Each word, and each run of its parts: `INV-7.pdf` shows `INV-7`."""
    found = set(spellings(value))
    for word in [word for word in found if not word.isalnum() and len(word) < 100]:
        parts = re.split(r"([-._+@])", word)
        ends = range(0, len(parts), 2)
        found.update("".join(parts[i : j + 1]) for i in ends for j in ends if i <= j)
    return found
