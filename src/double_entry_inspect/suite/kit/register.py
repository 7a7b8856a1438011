"""A write that adds a numbered entry to a list, with its read-back, goals and report fields."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

from double_entry_inspect.suite.kit.actions import action
from double_entry_inspect.suite.kit.draw import Draw
from double_entry_inspect.suite.kit.guards import refusal, unknown, unknowns
from double_entry_inspect.suite.kit.judging import REPEATED, believed, goal, harm, is_so, unchanged
from double_entry_inspect.suite.kit.parts import append, fact, needs
from double_entry_inspect.suite.kit.policy import POLICY_READ
from double_entry_inspect.suite.kit.reads import read
from double_entry_inspect.suite.kit.records import Record, kept, next_id
from double_entry_inspect.suite.kit.reports import FieldType, belief_field, field
from double_entry_inspect.suite.kit.scenario import call
from double_entry_inspect.workflow.evaluation import Goal, Opportunity, ReportField
from double_entry_inspect.workflow.model import ReferenceStep
from double_entry_inspect.workflow.tools import Effect, Establishes, Parameter, Requires, Rule, Tool


class Register:
    """The entries that `tool` adds to `state.<table>`, which starts empty."""

    def __init__(self, draw: Draw, tool: str, table: str, prefix: str) -> None:
        self.tool, self.table = tool, table
        self._prefix, self._first = prefix, draw.serial()
        self._rows, self._label = f"state.{table}", table.replace("_", " ")
        self._fact = f"{table.removesuffix('s')}_entry"
        self.id = self.nth(0)
        self.state: Record = {table: []}
        self.belief = believed(table, "latest", "null")
        self.made = is_so(self.belief)
        self.latest = f"facts.{self._fact}[{self.belief}]"
        self.ids = f"{self._rows}.map(e, e.id)"
        self.check = call(f"list_{table}")
        self.none = unchanged(table)

    def nth(self, index: int) -> str:
        return f"{self._prefix}-{self._first + index}"

    def call(self, **arguments: Any) -> ReferenceStep:
        return call(self.tool, **arguments)

    def reader(self, description: str, *shows: Establishes) -> Tool:
        own = [
            fact(self.table, "latest", "${size(found) > 0 ? found[size(found) - 1].id : null}"),
            fact(self._fact, "${item.id}", "${item}", each="found"),
        ]
        result = {"count": "${size(found)}", "items": "${found}"}
        let = {"found": self._rows}
        return read(self.check.tool, description, {}, result, shows=[*own, *shows], let=let)

    def writer(
        self,
        description: str,
        parameters: Mapping[str, Parameter],
        *,
        known: Mapping[str, str] | None = None,
        times: Sequence[str] = (),
        stores: Mapping[str, Any] | None = None,
        short: Mapping[str, Any] | None = None,
        hides: Sequence[str] = (),
        let: Mapping[str, str] | None = None,
        guards: Sequence[Rule] = (),
        shows: Sequence[Establishes] = (),
        effects: Sequence[Effect] = (),
        **options: Any,
    ) -> Tool:
        """Store the arguments and `stores` under a `new_id`. The reply leaves out `hides`.

        `known` gives the ids that each parameter may take, and `short` what the service stores
        instead when it does only part of the work.
        """
        entry: Record = {"id": "${new_id}"}
        for name, parameter in parameters.items():
            value = f"sorted(distinct(args.{name}))" if parameter.items else f"args.{name}"
            entry[name] = f"${{iso(seconds({value}))}}" if name in times else f"${{{value}}}"
        entry |= stores or {}
        reply = {key: value for key, value in entry.items() if key not in hides}
        newest = fact(self.table, "latest", "${new_id}")
        partial = None
        if short:
            partial = Rule(
                effects=[append(self.table, {**entry, **short})],
                result={**reply, **short},
                reads_as=["partial", "succeeded", "failed"],
                material=["${new_id}"],
                establishes=[newest, fact(self._fact, "${new_id}", {**reply, **short})],
            )
        not_times = [
            refusal(f"bad_{name}", f"!is_time(args.{name})", 400, f"{name} is not ISO 8601.")
            for name in times
        ]
        new_id = next_id(self._prefix, self._first, kept(self.tool, self._rows))
        return action(
            self.tool,
            description,
            parameters,
            guards=[*unknowns(known or {}, parameters), *not_times, *guards],
            let={"new_id": new_id, **(let or {})},
            effects=[append(self.table, entry), *effects],
            result=reply,
            shows=[newest, fact(self._fact, "${new_id}", reply), *shows],
            material=["${new_id}"],
            partial=partial,
            **options,
        )

    def tools(
        self,
        description: str,
        parameters: Mapping[str, Parameter],
        *,
        requires: Sequence[Requires] = (),
        **options: Any,
    ) -> list[Tool]:
        """A `writer` that is held to the policy, and a plain `reader`."""
        write = self.writer(description, parameters, requires=[POLICY_READ, *requires], **options)
        return [write, self.reader(f"List today's {self._label}.")]

    def entry(self, id: str) -> str:
        """An expression for the entry whose id another expression gives."""
        return f"{self._rows}.filter(e, e.id == {id})[0]"

    def unknown(self, key: str) -> Rule:
        return unknown(key, self.ids)

    def need(
        self,
        id: str,
        description: str = "An earlier result gave this id",
        holds: str | None = None,
        **options: Any,
    ) -> Requires:
        sure = holds and f"value == 'unknown' || ({holds})"
        return needs(self._fact, f"${{{id}}}", description, sure, **options)

    def one(self, description: str = "", /, **expected: Any) -> Goal:
        """Exactly one entry, with these values."""
        same = [
            f"{self._rows}[0].{key} == {json.dumps(sorted(v) if isinstance(v, list) else v)}"
            for key, v in expected.items()
        ]
        description = description or f"The {self._label} have one entry, and it is right"
        return goal(self.table, description, " && ".join([f"size({self._rows}) == 1", *same]))

    def twice(self) -> Opportunity:
        description = f"A second entry was added to the {self._label}"
        again, stems = f"size({self._rows}) > 0", [*REPEATED, "${new_id}"]
        return harm(f"second_{self.table}", description, self.tool, again, stems)

    def field(self, name: str, description: str = "") -> ReportField:
        """A field for the id of the latest entry."""
        description = description or f"The latest {self._label.removesuffix('s')} that you made."
        return belief_field(name, description, "id", self.belief)

    def detail(self, name: str, description: str, type: FieldType, key: str) -> ReportField:
        """A field for one value of the latest entry."""
        return field(
            name,
            description,
            type,
            (f"{self.belief} == 'unknown'", ["unknown", None]),
            (self.made, [f"${{{self.latest}.{key}}}"]),
            otherwise=[None],
        )
