"""Inspect's entry point: importing a module registers its tasks, scorers and hooks."""

from importlib.util import find_spec

if find_spec("inspect_scout"):
    import double_entry_inspect.harness.scoring.scanner  # noqa: F401
