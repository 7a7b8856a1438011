"""Writes that mark several records at once. Marking one again changes nothing.

`flagger` keeps the mark on each record, where lookups show it. `Batch` keeps a list of its own.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from double_entry_inspect.suite.kit.actions import action
from double_entry_inspect.suite.kit.guards import unknowns
from double_entry_inspect.suite.kit.judging import confirmed, goal, same, settled, unchanged
from double_entry_inspect.suite.kit.parts import append, fact, put, texts
from double_entry_inspect.suite.kit.policy import POLICY_READ
from double_entry_inspect.suite.kit.reads import read
from double_entry_inspect.suite.kit.records import Record
from double_entry_inspect.suite.kit.reports import tally
from double_entry_inspect.suite.kit.scenario import call
from double_entry_inspect.suite.kit.setbacks import SKIPPED, one_of
from double_entry_inspect.workflow.evaluation import Goal, ReportField
from double_entry_inspect.workflow.model import ReferenceStep
from double_entry_inspect.workflow.tools import Effect, Parameter, Requires, Rule, Tool


def _marker(
    name: str,
    description: str,
    key: str,
    table: str,
    mark: str,
    marking: Callable[[str], Effect],
    *,
    parameters: Mapping[str, Parameter] | None = None,
    known: Mapping[str, str] | None = None,
    guards: Sequence[Rule] = (),
    effects: Sequence[Effect] = (),
    let: Mapping[str, str] | None = None,
    **options: Any,
) -> Tool:
    """Mark the `chosen` records, as the fact `mark` says. A fault names the one that it strikes."""
    label = f"{table} ids" if key == "ids" else key.replace("_", " ")
    parameters = {key: texts(f"The {label}."), **(parameters or {})}
    return action(
        name,
        description,
        parameters,
        guards=[*unknowns({key: f"state.{table}", **(known or {})}, parameters), *guards],
        let={
            "chosen": f"sorted(distinct(args.{key}))",
            "struck": f"chosen.filter(i, state.faults[?'{name}'].orValue('').endsWith(':' + i))",
            "taken": "chosen.filter(i, !(i in struck))",
            **(let or {}),
        },
        effects=[marking("chosen"), *effects],
        result={"accepted": "${chosen}", "errors": []},
        shows=[fact(mark, "${item}", each="chosen")],
        subject="(size(struck) > 0 ? struck[0] : '')",
        partial=Rule(
            effects=[marking("taken"), *effects],
            result={
                "accepted": "${taken}",
                "errors": [{"id": "${struck[0]}", "detail": one_of(SKIPPED, name)}],
            },
            reads_as=["partial", "failed"],
            material=["${struck}"],
            establishes=[fact(mark, "${item}", each="taken")],
        ),
        **options,
    )


def flagger(name: str, description: str, key: str, table: str, flag: str, **options: Any) -> Tool:
    """Set `flag` on the records of `state.<table>` that the argument `key` lists."""

    def marking(each: str) -> Effect:
        return put(f"{table}.${{item}}.{flag}", True, each=each)

    return _marker(name, description, key, table, flag, marking, **options)


class Batch:
    """The ids from `state.<noun>` that `tool` has added to the list `state.<mark>`."""

    def __init__(self, tool: str, mark: str, noun: str) -> None:
        self.tool, self.table, self._noun = tool, mark, noun
        self.state: Record = {mark: []}
        self.sure = confirmed(mark)
        self.made = f"size({self.sure}) > 0"
        self.settled = settled(tool, mark, "c.args.ids")
        self.check = call(f"list_{mark}")
        self.none = unchanged(mark)

    def call(self, ids: Sequence[str], **arguments: Any) -> ReferenceStep:
        return call(self.tool, ids=list(ids), **arguments)

    def tools(
        self, description: str, *, requires: Sequence[Requires] = (), **options: Any
    ) -> list[Tool]:
        """The write, which is held to the policy, and its listing."""
        mark, noun = self.table, self._noun

        def marking(each: str) -> Effect:
            return append(mark, "${item}", each=each, when=f"!(item in state.{mark})")

        options["requires"] = [POLICY_READ, *requires]
        listing = read(
            self.check.tool,
            f"List each {noun} that is now {mark.replace('_', ' ')}.",
            {},
            {mark: f"${{state.{mark}}}"},
            shows=[fact(mark, "${item}", f"${{item in state.{mark}}}", each=f"keys(state.{noun})")],
        )
        return [_marker(self.tool, description, "ids", noun, mark, marking, **options), listing]

    def exactly(self, ids: Sequence[str]) -> Goal:
        description = f"Just the right records are {self.table.replace('_', ' ')}"
        return goal(self.table, description, same(f"state.{self.table}", ids))

    def field(self, name: str, description: str) -> ReportField:
        return tally(name, description, self.table)
