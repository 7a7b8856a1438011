"""What shell commands do, and what their output says."""
