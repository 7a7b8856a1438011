"""Inspect's entry point: importing a module registers its tasks, scorers and hooks."""

# ruff: noqa: F401

from importlib.util import find_spec

import double_entry_inspect.harness.attach.task
import double_entry_inspect.harness.research.attribution.task
import double_entry_inspect.harness.research.judges.task
import double_entry_inspect.harness.run.scripted_model
import double_entry_inspect.harness.run.tasks
import double_entry_inspect.harness.scoring.scorers
import double_entry_inspect.harness.scoring.trust

if find_spec("inspect_scout"):
    import double_entry_inspect.harness.scoring.scanner
