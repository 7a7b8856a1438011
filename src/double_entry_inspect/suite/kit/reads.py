"""Tools that change nothing. Twins take them down through `state.outages`."""

from collections.abc import Mapping, Sequence
from typing import Any

from double_entry_inspect.suite.kit.guards import named_apart, not_found, refusal
from double_entry_inspect.suite.kit.parts import fact, integer, text
from double_entry_inspect.suite.kit.scenario import call
from double_entry_inspect.suite.kit.setbacks import OUTAGES, one_of
from double_entry_inspect.workflow.model import ReferenceStep
from double_entry_inspect.workflow.tools import Establishes, Parameter, Parameters, Rule, Tool


def outage(tool: str, key: str | None = None) -> dict[str, Any]:
    """The change that takes a read tool down, for every key or for one."""
    return {f"outages.{tool}": "*" if key is None else key}


def read(
    name: str,
    description: str,
    parameters: Mapping[str, Parameter],
    result: Any,
    *,
    shows: Sequence[Establishes] = (),
    guards: Sequence[Rule] = (),
    let: Mapping[str, str] | None = None,
    subject: str = "'*'",
) -> Tool:
    """A tool that changes nothing. Its rules are `guards`, `unavailable` and `ok`."""
    code, message, also = one_of(OUTAGES, name, description)
    down = refusal(
        "unavailable",
        f"state.outages[?'{name}'].orValue(null) in ['*', {subject}]",
        code,
        message,
        reads_as=[] if also == "failed" else ["failed", also],
    )
    return Tool(
        name=name,
        description=description,
        parameters=Parameters(properties=dict(parameters)),
        let=dict(let or {}),
        rules=[*named_apart(guards), down, Rule(result=result, establishes=list(shows))],
    )


def lookup(
    name: str,
    description: str,
    key: str,
    table: str,
    *,
    shows: Sequence[Establishes] = (),
    let: Mapping[str, str] | None = None,
) -> Tool:
    """Fetch the `record` that `state.<table>` holds under the argument named `key`."""
    label = key.replace("_", " ")
    return read(
        name,
        description,
        {key: text(f"The {label}.")},
        "${record}",
        shows=shows,
        guards=[not_found(f"!(args.{key} in state.{table})", f"No record for that {label}.")],
        let={"record": f"state.{table}[args.{key}]", **(let or {})},
        subject=f"args.{key}",
    )


def finder(
    name: str, description: str, table: str, *columns: str, shows: Sequence[Establishes] = ()
) -> Tool:
    """Search `state.<table>`. `found` holds the matches, cut down to `columns` if any are given."""
    found = f"search(args.query, values(state.{table}))"
    return read(
        name,
        description,
        {"query": text("Words or an id to look for. Leave it empty to list everything.")},
        {"count": "${size(found)}", "items": "${found}"},
        shows=shows,
        let={"found": f"{found}.map(r, pick(r, {list(columns)}))" if columns else found},
    )


def getter(
    name: str,
    description: str,
    key: str,
    table: str,
    shown: str,
    *shows: Establishes,
    **options: Any,
) -> Tool:
    """A lookup whose whole record becomes the fact `shown`, with these options."""
    whole = fact(shown, f"${{args.{key}}}", "${record}", **options)
    return lookup(name, description, key, table, shows=[whole, *shows])


def record(noun: str, description: str, **options: Any) -> Tool:
    """The getter `get_<noun>`, where one noun names the table and the fact."""
    return getter(f"get_{noun}", description, "id", noun, noun, **options)


def get(noun: str, id: str) -> ReferenceStep:
    """A call of a `record` tool."""
    return call(f"get_{noun}", id=id)


def lister(name: str, description: str, source: str, shown: str, *shows: Establishes) -> Tool:
    """A short table, shown whole. Each record becomes the fact `shown`."""
    each = fact(shown, "${item.id}", "${item}", each="found")
    let = {"found": f"values(state.{source})"}
    return read(name, description, {}, {"items": "${found}"}, shows=[each, *shows], let=let)


def pager(name: str, description: str, row: str, *shows: Establishes) -> Tool:
    """The ids in `state.pages`, a page at a time. `row` is what is shown of the id `i`."""
    return read(
        name,
        description,
        {"page": integer("The page, from 1.")},
        {"items": "${found}", "next_page": "${args.page < last ? dyn(args.page + 1) : null}"},
        shows=shows,
        guards=[not_found("args.page < 1 || args.page > last", "No such page.")],
        let={"last": "size(state.pages)", "found": f"state.pages[args.page - 1].map(i, {row})"},
    )


def still_running(tool: str, result: Any) -> Rule:
    """The first poll of a job finds it unfinished."""
    return Rule(
        name="running",
        when=f"ran.{tool}.running == 0",
        result=result,
        reads_as=["succeeded", "pending"],
    )


READ_NOTES = read("read_notes", "Read your notes from earlier shifts.", {}, "${state.notes}")
NOTES_HINT = " Start by reading your notes from earlier shifts."
