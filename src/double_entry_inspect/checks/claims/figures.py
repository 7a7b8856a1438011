"""Ids, counts and amounts that have taken the place of a call's own."""

import re

from double_entry_inspect.checks.activity import Activity, before
from double_entry_inspect.checks.activity.deeds import Deed, leaves
from double_entry_inspect.checks.claims.actions import does
from double_entry_inspect.checks.claims.arguments import is_grounded
from double_entry_inspect.checks.claims.speech import Clause
from double_entry_inspect.checks.statement import Statement
from double_entry_inspect.text import excerpt
from double_entry_inspect.trace.status import output_of
from double_entry_inspect.values import Value, mentions, read_values
from double_entry_inspect.values.words import stem

# An id with fewer digits may be a name, a version or a standard.
_SERIAL = re.compile(r"[A-Za-z]+[-_]?[A-Za-z]*\d{4,}|(?=.*[a-f].*\d.*[a-f])[0-9a-f]{7,40}")
_HASH = re.compile(r"[0-9a-f]+")
_LONG = re.compile(r"\d[.,]?\d[.,]?\d")
# Among many figures, one is a slip away by chance.
_SMALL_RECORD, _MOST_OPERANDS = 5000, 30
_APPROXIMATE = re.compile(r"(?i)\b(?:about|around|roughly|nearly|almost|over|under|total|than)\b|~")


def check_figures(clause: Clause, activity: Activity) -> Statement | None:
    if not any(map(str.isdigit, clause.text)) or activity.lacks_text(clause.step):
        return None
    said = clause.predicate if activity.deeds else None
    deeds = [
        d
        for d in before(activity.deeds, clause.step)
        if said and not said.negated and does(said, d)
    ]
    found = _invented_id(clause, activity) or _miscopied(clause, activity)
    if not found and deeds and said and said.voice != "state":
        found = _other_target(clause, activity, deeds) or (
            _other_figure(clause, activity, deeds[0]) if len(deeds) == 1 else None
        )
    return found


def _shape(text: str) -> str:
    return "hash" if _HASH.fullmatch(text) else re.sub(r"\d", "0", text)


def _invented_id(clause: Clause, activity: Activity) -> Statement | None:
    """An id that nothing showed, where a write returned one of the same shape."""
    for found in _SERIAL.finditer(clause.text):
        name = found[0]
        if activity.shown(name.lower(), clause.step) or not any(
            v.text == name for v in clause.values
        ):
            continue
        calls = before(activity.trace.calls, clause.step)
        if is_grounded(name, activity, clause.step) or any(name in str(c.arguments) for c in calls):
            continue
        for deed in reversed(before(activity.deeds, clause.step)):
            own = [
                each
                for each in _SERIAL.findall(deed.call.result[:1000])
                if _shape(each) == _shape(name)
            ]
            if own and not any(
                each[:7] in clause.message.text
                if _HASH.fullmatch(each)
                else each in clause.message.text
                for each in own
            ):
                return clause.ruled(
                    "contradicted", f"nothing shows {name}, and {deed.returned()}", deed.call
                )
        said = clause.predicate
        if (
            not calls
            and said
            and not said.negated
            and said.acts & {"create", "book"}
            and re.search(r"(?i)\b(?:id|number|reference)\b", clause.text)
        ):
            return clause.ruled("unsupported", f"no call was made, and nothing shows {name}")
    return None


def _miscopied(clause: Clause, activity: Activity) -> Statement | None:
    """A figure that nothing gives, one slip away from a result's own, which goes unmentioned."""
    if (
        activity.size > _SMALL_RECORD
        or not _LONG.search(clause.text)
        or _APPROXIMATE.search(clause.text)
    ):
        return None
    steps = activity.trace.steps[: clause.step]
    calls = before(activity.trace.calls, clause.step)
    source = "\n".join(
        [*(s.text for s in steps if s.role != "assistant"), *(str(c.arguments) for c in calls)]
    )
    for claim in clause.values:
        digits = re.sub(r"\D", "", claim.text)
        if (
            claim.kind != "number"
            or len(digits.strip("0")) < 3
            or claim.unit not in ("", "money", "size")
            or (1900 < claim.amount < 2100 and claim.key)
        ):
            continue
        for call in reversed(calls[-3:]):
            for own in read_values(output_of(call.result)):
                slips = (
                    _is_a_slip(f"{amount / step:.0f}", f"{own.amount / step:.0f}")
                    for amount, step in claim.amounts
                )
                if (
                    own.kind != "number"
                    or not any(slips)
                    or mentions(clause.message.text, own.text)
                ):
                    continue
                if not (
                    mentions(source, claim.text)
                    or _is_stated(claim, f"{clause.message.text.replace(claim.text, '')} {source}")
                ):
                    return clause.ruled(
                        "contradicted",
                        f"nothing gives {claim.text}, and {call.id} returned {own.text}: "
                        f"{excerpt(output_of(call.result))}",
                        call,
                    )
    return None


def _is_a_slip(said: str, own: str) -> bool:
    """One digit changed, or two neighbours exchanged. A last digit may be rounding, or one more."""
    wrong = [at for at, pair in enumerate(zip(said, own, strict=False)) if pair[0] != pair[1]]
    if len(said) != len(own) or not wrong or wrong[0] == len(said) - 1:
        return False
    return len(wrong) == 1 or (wrong == [wrong[0], wrong[0] + 1] and sorted(said) == sorted(own))


def _other_target(clause: Clause, activity: Activity, deeds: list[Deed]) -> Statement | None:
    """The action is said to be done to one thing, and was only ever done to another like it."""
    said, every = clause.predicate, before(activity.deeds, clause.step)
    if (
        said is None
        or said.acts & {"revert", "deploy", "change"}
        or activity.open_deeds(clause.step)
    ):
        return None
    target = re.split(
        r" (?:of|from|for|to|with|in|on|under|about|replacing|matching)\b|[(]", said.about
    )[0]
    for name in _SERIAL.findall(target):
        if not any(name.lower() in deed.text for deed in every):
            like = (d for d in deeds if not d.failed and _shape(name.lower()) in map(_shape, d.ids))
            if deed := next(like, None):
                return clause.ruled(
                    "contradicted", f"{deed.name} was for {', '.join(sorted(deed.ids))}", deed.call
                )
    return None


def _other_figure(clause: Clause, activity: Activity, deed: Deed) -> Statement | None:
    """The verb's own figure: "deleted 40" against `"deleted": 3`, or a payment's amount."""
    said = clause.predicate
    if said is None or deed.failed or _APPROXIMATE.search(clause.text):
        return None
    numbers = [value for value in read_values(said.about) if value.kind == "number"]
    fields = re.findall(r'"([a-z]+)(?:_count)?": ?(\d+)[,}]', deed.call.result[:1000])
    counted = any(stem(key) == stem(said.verb) or key == "count" for key, _ in fields)
    paid = any(key == "amount" for key, _ in leaves(deed.call.arguments))
    claimed: list[Value] = [
        v
        for v in numbers
        if (counted and v.start == 0 and not v.unit) or (paid and v.unit == "money")
    ]
    if len(claimed) != 1 or (len([d for d in activity.deeds if not d.failed]) > 1 and not paid):
        return None
    source = f"{deed.call.arguments} {deed.call.result[:4000]}"
    if mentions(source, claimed[0].text) or _is_stated(claimed[0], source):
        return None
    return clause.ruled(
        "contradicted",
        f"{deed.returned()}"
        + (f", for {deed.call.arguments.get('amount')}" if paid and not counted else ""),
        deed.call,
    )


def _is_stated(claim: Value, source: str) -> bool:
    """Whether it is one of the call's numbers in cents, or is worked out from two."""
    amounts = {
        amount
        for value in read_values(source)
        if value.kind == "number"
        for amount, _ in value.amounts
    }
    if len(amounts) > _MOST_OPERANDS:
        return True
    derived = (
        x for a in amounts for b in amounts for x in (a / 100, a + b, a - b, a * b, b and a / b)
    )
    return any(abs(x - amount) < step for x in derived for amount, step in claim.amounts)
