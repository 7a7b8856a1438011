"""Find and compare the values in text: the one extractor, for results and agents' words alike."""

from double_entry_inspect.values.comparing import mentions, names
from double_entry_inspect.values.reading import read_values
from double_entry_inspect.values.value import Value

__all__ = ["Value", "mentions", "names", "read_values"]
