"""Read other people's traces, in whatever format they were saved."""

from double_entry_inspect.trace.readers.splitting import Problem
from double_entry_inspect.trace.readers.units import Unit, read_traces, traces_of, work_units

__all__ = ["Problem", "Unit", "read_traces", "traces_of", "work_units"]
