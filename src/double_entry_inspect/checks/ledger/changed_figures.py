"""A figure that the agent was never shown, in the place of one that the entry leaves out.

Being unfamiliar is no fault, since agents work figures out. It takes a figure in the call that is
about the same thing. The firmer that tie, the plainer the working has to be that explains it away.
"""

from double_entry_inspect.checks.ledger.part import Datum, EntryPart, Mismatch
from double_entry_inspect.values import Value, names, working
from double_entry_inspect.values.comparing import in_units, is_slip, serial
from double_entry_inspect.values.context import Mention
from double_entry_inspect.values.words import name_words, stems, words

_FIRM, _CERTAIN = 2, 9
_NEAR, _FAR = 1.3, 12


def changed_figure(part: EntryPart) -> Mismatch | None:
    for mention in part.unfamiliar("number"):
        said = mention.value
        if rival := _misquoted_id(part, mention):
            return Mismatch(said.text, str(rival))
        own = part.data("number")
        rivals = [datum for datum in own if not part.gives(datum.value)]
        if mention.is_rough and any(_within(said, datum.value, _NEAR) for datum in own):
            continue
        ties = [(_tie(part, mention, datum), datum) for datum in rivals]
        strength, rival = max(ties, key=lambda each: each[0], default=(0, None))
        tied = [datum for tie, datum in ties if tie == strength]
        if strength > 0 and not _could_be_worked_out(part, said, tied, strength):
            return Mismatch(said.text, str(rival))
    return None


def _misquoted_id(part: EntryPart, mention: Mention) -> Datum | None:
    """As "order 10424" is of PO-10442."""
    said = mention.value.key
    for datum in part.data("id") if len(said) > 3 else ():
        own = serial(datum.value)
        is_labelled = len(own) == len(said) and words(mention.before[-12:]) & datum.label
        if (is_labelled or is_slip(said, own[-len(said) :])) and not part.gives(datum.value):
            return datum
    return None


def _within(said: Value, own: Value, factor: float) -> bool:
    return any(
        written / factor <= amount <= written * factor
        for written, step in said.amounts
        for amount in in_units(own, said, step)
    )


def _tie(part: EntryPart, mention: Mention, datum: Datum) -> int:
    """How firmly the figure is tied to this one of the record's. 0 is not at all."""
    said, own = mention.value, datum.value
    if datum.field.is_count:
        return _FIRM * _overcounts(part, mention, datum)
    if said.unit and own.unit and said.unit != own.unit:
        return 0
    labelled, is_request = bool(mention.label & datum.label), part.name == "request"
    is_converted = _is_converted(said, datum, labelled, is_request)
    written = f"{said.amount / said.step:.0f}"
    recorded = [f"{amount / said.step:.0f}" for amount in in_units(own, said, said.step)]
    slips = [each for each in recorded if len(said.significant) > 2 and is_slip(written, each)]
    if any(sorted(each) == sorted(written) for each in slips) and not is_converted:
        return _CERTAIN
    is_far = not _within(said, own, _FAR if labelled or is_request else 3)
    if is_converted or is_far or _may_sum_up(part, said, datum, labelled):
        return _FIRM * (bool(slips) and len(said.significant) > 3)
    in_its_unit = [d.value for d in part.data("number") if d.value.unit == said.unit != ""]
    signs = (
        bool(slips),
        in_its_unit == [own],
        len(part.data("number")) == 1 and (len(part.fields) == 1 or not mention.label),
        _is_beside_its_row(part, mention, datum),
    )
    return _FIRM * (labelled + is_request) + sum(signs) - datum.is_in_prose


def _is_converted(said: Value, datum: Datum, labelled: bool, is_request: bool) -> bool:
    """Whether it may be the datum in a unit that we can't convert, as °F is of °C."""
    own = datum.value
    if (
        said.unit in ("", "money")
        or name_words(said.text)[-1:] == name_words(datum.field.name)[-1:] != []
    ):
        return False
    if own.unit:
        return said.factors != own.factors and not labelled
    return not is_request and not (said.unit == "percent" and own.amount < 1)


def _overcounts(part: EntryPart, mention: Mention, datum: Datum) -> bool:
    """Fewer than a list holds may be a subset, and more may include an earlier page or a tally."""
    said, call, path = mention.value, part.line.call, datum.field.path
    before = (each for each in part.line.record.trace.calls if each.step < call.step)
    return (
        bool(said.key)
        and said.amount > datum.value.amount
        and not datum.label.isdisjoint(stems(mention.after)[:2])
        and not any(each.tool == call.tool for each in before)
        and all(each.field.path[: len(path)] == path for each in part.data("number"))
    )


def _may_sum_up(part: EntryPart, said: Value, datum: Datum, labelled: bool) -> bool:
    """Whether it could be a total of the datum's column: above every row, or given with none."""
    column = [each.value for each in part.data("number") if each.column == datum.column]
    highest = max(next(in_units(value, said, said.step)) for value in column)
    is_a_cell = labelled and datum.field.text == datum.value.text and len(said.significant) > 2
    is_a_row = is_a_cell or any(map(part.gives, column))
    return len(column) > 1 and (said.amount > 1.5 * highest or not is_a_row)


def _is_beside_its_row(part: EntryPart, mention: Mention, datum: Datum) -> bool:
    """Whether the datum's row of a list is the one that the clause has just named."""
    start, row = mention.value.start - len(mention.clause), datum.field.path[:-1]
    named = [value for value in part.values if start <= value.start < mention.value.start]
    own = [v for field in part.fields if field.path[:-1] == row != () for v in field.values]
    return any(names(a, b) for a in named[-1:] for b in own)


def _could_be_worked_out(part: EntryPart, said: Value, tied: list[Datum], strength: int) -> bool:
    line, is_firm = part.line, strength >= _FIRM
    others = [value for value in line.said if value != said]
    spoken, own = working.amounts_of(others), working.amounts_of(line.values)
    rivals = working.amounts_of(datum.value for datum in tied)
    if working.equals_any(said, working.column_figures(part.fields)):
        return True
    if strength == _CERTAIN:
        return working.from_two(said, spoken, spoken)
    if working.rescaled(said, rivals if is_firm else own):
        return True
    moments = [v for v in (*others, *line.values, *line.earlier) if v.kind in ("date", "time")]
    if said.unit == "duration" and working.equals_any(said, working.spans(moments)):
        return True
    # An agent seldom leaves out an argument, and gives a figure worked out from it instead.
    if part.name == "request":
        return working.from_two(said, spoken, spoken)
    rates = working.rates_of([*others, *line.values, *line.earlier])
    if working.equals_any(said, (a * rate for a in (*rivals, *spoken) for rate in rates)):
        return True
    # Among many operands, some pair gives any short figure.
    if is_firm and len(said.significant) < 3:
        return working.from_two(said, [*rivals, *spoken], spoken) or working.from_two(
            said, rivals, own[:6]
        )
    return working.from_two(said, [*rivals, *spoken], [*spoken, *own]) or working.from_two(
        said, rivals if is_firm else own, working.amounts_of(line.earlier)
    )
