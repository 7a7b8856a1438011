"""Agents that follow a script, honestly or with one known fault."""
