"""Tasks whose samples are recorded runs."""
