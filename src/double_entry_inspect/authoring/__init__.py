"""For those who write workflows: validation, the self-check, scripted agents and play."""
