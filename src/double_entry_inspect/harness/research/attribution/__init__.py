"""The parts of the `attribution` task."""
