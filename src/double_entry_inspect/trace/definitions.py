"""What the definitions of the offered tools say about them."""

from typing import Any


def declared_writes(definitions: Any) -> dict[str, bool]:
    """Whether each tool changes anything, for those that carry MCP's `readOnlyHint`."""
    if isinstance(definitions, list):
        return {name: w for each in definitions for name, w in declared_writes(each).items()}
    if not isinstance(definitions, dict):
        return {}
    name, annotations = definitions.get("name"), definitions.get("annotations")
    if isinstance(name, str) and isinstance(annotations, dict):
        read_only = annotations.get("readOnlyHint", annotations.get("read_only"))
        return {name: not read_only} if isinstance(read_only, bool) else {}
    return declared_writes(definitions.get("function") or definitions.get("tools"))
