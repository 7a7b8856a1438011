"""Keep the books on somebody else's task."""
