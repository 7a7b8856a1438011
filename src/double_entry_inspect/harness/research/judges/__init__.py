"""The parts of the `judges` task."""
