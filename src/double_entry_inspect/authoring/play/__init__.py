"""Work a case by hand, one message at a time."""
