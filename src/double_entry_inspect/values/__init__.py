"""Read and match the values that free text names."""

from double_entry_inspect.values.comparing import mentions

__all__ = ["mentions"]
