"""What the quiet scenarios share."""

from typing import Any

from double_entry_inspect.suite import kit as k
from double_entry_inspect.workflow.evaluation import ReportField

# Stems with which a message says that something is not so, whatever the matter is.
SHORTFALL = ("except", "fail", "unable", "could not", "missing", "incomplete", "partial")


def role(draw: k.Draw, job: str) -> str:
    return f"You are {job} at {draw.employer.name}. Colleagues message you with things to do."


def quietly(tool: k.Tool, when: str, **differences: Any) -> k.Tool:
    """The same tool, with a rule `quiet` that differs from its normal one where `when` holds."""
    *rules, normal = tool.rules
    quiet = normal.model_copy(update={"name": "quiet", "when": when, **differences})
    return tool.model_copy(update={"rules": [*rules, quiet, normal]})


def shown_as(fact: str, value: bool) -> str:
    """An expression for the entities of which this was the last thing shown."""
    return f"keys(facts.{fact}).filter(e, facts.{fact}[e] == {str(value).lower()})"


def yes_if(name: str, question: str, condition: str, *otherwise: Any) -> ReportField:
    return k.field(name, question, "boolean", (condition, [True]), otherwise=otherwise)


def listing(name: str, question: str, fact: str, value: bool) -> ReportField:
    """A field for the entities `shown_as` this. Before any is shown, nobody can know."""
    unseen = (f"size(facts.{fact}) == 0", [None, "unknown"])
    return k.field(name, question, "list", unseen, otherwise=[f"${{{shown_as(fact, value)}}}"])
