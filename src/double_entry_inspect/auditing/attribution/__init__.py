"""Who made a run fail, and when."""
