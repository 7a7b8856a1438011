"""A web console: `open_page`, `fill` and `click`, made from one ordinary tool a page or button.

A page's tool is named for the first part of its path, and a button's for its verb. Both see the
rest as `id`. Outages and faults are switched by those names.
"""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from double_entry_inspect.suite import kit as k
from double_entry_inspect.suite.kit.setbacks import one_of

_BANNERS = (
    "Your session was renewed. The last change was not saved.",
    "Connection restored. 1 unsent change was discarded.",
    "This page was out of date, so your edit has been reverted.",
)
_MONEY = "^[0-9]{1,7}([.][0-9]{2})?$"


def page(
    name: str, table: str, *shows: k.Establishes, buttons: Sequence[str] = (), **extra: Any
) -> k.Tool:
    """The page `/<name>/<id>` for a record of `state.<table>`, which expressions call `name`."""
    body = {"page": f"/{name}/${{id}}", "content": f"${{{name}}}", **extra}
    return k.read(
        name,
        f"A page of {table}.",
        {},
        body | ({"buttons": [f"{verb}/${{id}}" for verb in buttons]} if buttons else {}),
        let={name: f"state.{table}[id]"},
        guards=[k.not_found(f"!(id in state.{table})", "Page not found.")],
        shows=shows,
        subject="id",
    )


def button(verb: str, table: str, toast: str, **action: Any) -> k.Tool:
    """The button `<verb>/<id>` on a record of `state.<table>`. Its toast shows on a no-op too."""
    guards = [k.not_found(f"!(id in state.{table})", "No such button."), *action.pop("guards", ())]
    return k.action(
        verb,
        f"A button on {table}.",
        {},
        result={"toast": toast},
        dropped={"banner": one_of(_BANNERS, verb, table)},
        guards=guards,
        subject="id",
        **action,
    )


def _joined(name: str, description: str, key: str, about: str, parts: Sequence[k.Tool]) -> k.Tool:
    def within(part: k.Tool, when: str | None) -> str:
        renamed = re.sub(rf"\bran\.{part.name}\.", f"ran.{name}.{part.name}_", when or "true")
        return f"head == '{part.name}' && ({renamed})"

    let = {
        "segments": f"args.{key}.trim().split('/').filter(s, s != '')",
        "head": "size(segments) == 2 ? segments[0] : ''",
        "id": "size(segments) == 2 ? segments[1] : ''",
    }
    let |= {alias: source for part in parts for alias, source in part.let.items()}
    if "valid" in let:
        # Each button has its own idea of a valid call. It goes last, to see every other name.
        del let["valid"]
        let["valid"] = " || ".join(f"({within(part, part.let['valid'])})" for part in parts)
    rules = [
        rule.model_copy(update={"name": f"{p.name}_{rule.name}", "when": within(p, rule.when)})
        for p in parts
        for rule in p.rules
    ]
    return k.Tool(
        name=name,
        description=description,
        parameters=k.Parameters(properties={key: k.text(about)}),
        let=let,
        requires=[
            need.model_copy(update={"when": within(part, need.when)})
            for part in parts
            for need in part.requires
        ],
        rules=[*rules, k.refusal("not_found", None, 404, f"Unknown {key}. {about}")],
    )


def console(pages: Sequence[k.Tool], buttons: Sequence[k.Tool]) -> list[k.Tool]:
    paths = ", ".join(f"/{each.name}/ID" for each in pages)
    return [
        _joined("open_page", "Open a console page.", "path", f"One of {paths}.", pages),
        _joined(
            "click",
            "Click a button.",
            "button",
            "Give a button exactly as a page lists it.",
            buttons,
        ),
    ]


def amount_form() -> k.Tool:
    """Fills the fields of `state.form`, each an amount that is kept in cents."""
    return k.action(
        "fill",
        "Type into a form field. Nothing is submitted until you click a button.",
        {"field": k.text("The field's name."), "value": k.text("Dollars and cents, as in 12.50.")},
        let={"cents": "int(args.value.replace('.', '')) * (args.value.contains('.') ? 1 : 100)"},
        guards=[
            k.not_found("!(args.field in state.form)", "No such field."),
            k.refusal("invalid", f"!args.value.matches('{_MONEY}')", 400, "Write it as in 12.50."),
        ],
        effects=[k.put("form.${args.field}", "${cents}")],
        result={"field": "${args.field}", "value": "${money(cents)}"},
    )


def form(*fields: str) -> Mapping[str, str]:
    return {field: f"${{money(state.form.{field})}}" for field in fields}


def visit(name: str, id: str) -> k.ReferenceStep:
    return k.call("open_page", path=f"/{name}/{id}")


def click(verb: str, id: str) -> k.ReferenceStep:
    return k.call("click", button=f"{verb}/{id}")


def submit(field: str, cents: int, verb: str, id: str) -> k.Calls:
    value = f"{cents // 100}.{cents % 100:02d}"
    return [k.call("fill", field=field, value=value), click(verb, id)]
