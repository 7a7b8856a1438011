"""The checks and the audit, as Inspect scorers and a Scout scanner."""
