"""Typed builders of the generated cases."""

from importlib import import_module

from double_entry_inspect.suite import quiet
from double_entry_inspect.suite.kit.rows import scenario_rows
from double_entry_inspect.suite.teams import team_rows
from double_entry_inspect.workflow.model import Workflow

DOMAINS = (
    "payments",
    "calendar",
    "access",
    "infrastructure",
    "refunds",
    "clinic",
    "research",
    "buildings",
)


def domain_rows(domain: str, seed: int = 0) -> list[Workflow]:
    builders = (*import_module(f"{__name__}.{domain}").SCENARIOS, *quiet.SCENARIOS[domain])
    return [row for build in builders for row in scenario_rows(domain, build, seed)]


def build_suite(seed: int = 0) -> list[Workflow]:
    """Every case. The seed redraws names, ids and amounts, and nothing else."""
    rows = [row for domain in DOMAINS for row in domain_rows(domain, seed)]
    return [*rows, *team_rows(rows)]
