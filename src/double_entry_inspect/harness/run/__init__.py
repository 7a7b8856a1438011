"""Run a workflow as an Inspect task."""
