"""An entry that gives one of the call's fields by name, with another value."""

import re
from collections import defaultdict

from double_entry_inspect.checks.ledger.part import EntryPart, Mismatch
from double_entry_inspect.values import read_values
from double_entry_inspect.values.fields import Field
from double_entry_inspect.values.working import rescaled

_PAIR = re.compile(
    r"""(?<![\w.-])(?P<quote>"?)(?P<name>\w{1,40})(?P=quote)(?P<mark>: ?|=)"""
    r"""["']?(?P<said>[\w#$@.+:/-]{1,100}+)["']?(?=[,;}\n]|$| \w+=)"""
)
_FLAGS = {"true": True, "yes": True, "false": False, "no": False}


def wrong_field(part: EntryPart) -> Mismatch | None:
    by_name: dict[str, list[Field]] = defaultdict(list)
    for field in part.fields:
        by_name[field.name].append(field)
    for pair in _PAIR.finditer(part.text):
        name, said = pair["name"], pair["said"].rstrip(".:")
        # In prose, `total: 5` may mean another total.
        is_quoted = bool(pair["quote"]) or pair["mark"] == "="
        if len(fields := by_name[name]) == 1 and _differs(said, fields[0], part, is_quoted):
            return Mismatch(f"{name}: {said}", f"{name}: {fields[0].text}")
    return None


def _differs(said: str, field: Field, part: EntryPart, is_quoted: bool) -> bool:
    if said.lower() in _FLAGS and field.text.lower() in _FLAGS:
        return _FLAGS[said.lower()] != _FLAGS[field.text.lower()]
    given = read_values(said)
    if len(given) != 1 or len(field.values) != 1 or field.is_count:
        return False
    value, own = given[0], field.values[0]
    return (
        (value.text, own.text) == (said.lstrip("#"), field.text.lstrip("#"))
        and (value.series, value.unit) == (own.series, "")
        and (is_quoted or value.kind in ("id", "address"))
        and not part.gives(own)
        and not (value.kind == "number" and rescaled(value, [own.amount]))
        and not (part.name == "result" and part.line.request.gives(value))
    )
