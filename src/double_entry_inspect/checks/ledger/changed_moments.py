"""A date or time that the agent was never shown, in the place of one that the entry leaves out."""

import re

from double_entry_inspect.checks.ledger.part import Datum, EntryPart, Mismatch
from double_entry_inspect.values import Value, working
from double_entry_inspect.values.words import words

_ZONE = re.compile(r"\W{0,2}(?:[A-Z]{2}|[A-Z][a-z]{3}|local|(?:\w+ ){1,2}time\b|in [A-Z])")
_OFFSET = re.compile(r"Z\b|[+-]\d\d:?\d\d|\b[A-Z]{2,3}T\b|UTC")
# Words that move a moment by some length.
_RELATIVE = re.compile(
    r"(?i)\b(?:\w+ (?:days?|weeks?|fortnight|months?|hours?|minutes)"
    r"|tomorrow|yesterday|[a-z]{3,6}day)\b"
)


def changed_moment(part: EntryPart) -> Mismatch | None:
    for mention in part.unfamiliar("date", "time"):
        said = mention.value
        own = [datum for datum in part.data(said.kind) if datum.value.readings]
        rivals = [datum for datum in own if not part.gives(datum.value)]
        if not (said.readings and rivals) or mention.is_rough:
            continue
        label = words(mention.before) & mention.label
        rival = max(rivals, key=lambda datum: len(datum.label & label))
        is_labelled = bool(rival.label & label) and not rival.is_in_prose
        # The only one in the result is tied too, though not to the day before or after.
        is_alone = len(own) == 1 and not working.is_a_day_from(said, rival.value)
        is_firm = is_labelled or part.name == "request"
        if (is_firm or is_alone) and not _could_be_worked_out(part, said, rivals, is_firm):
            return Mismatch(said.text, str(rival))
    return None


def _could_be_worked_out(part: EntryPart, said: Value, rivals: list[Datum], is_firm: bool) -> bool:
    line = part.line
    spoken = [value for value in line.said if value != said]
    lengths = [v for v in line.values if v.unit == "duration" or not is_firm]
    lengths += [v for v in spoken if v.unit == "duration"]
    lengths += [v for v in line.earlier if v.unit == "duration" and not is_firm]
    starts = [*(datum.value for datum in rivals), *spoken]
    if working.is_shifted(said, starts, working.amounts_of(lengths)):
        return True
    if any(_in_another_zone(said, part, rival) for rival in rivals):
        return True
    prose = (field.text for field in part.fields if part.name == "result")
    return any(_RELATIVE.search(text) for text in prose)


def _in_another_zone(said: Value, part: EntryPart, rival: Datum) -> bool:
    named = _ZONE.match(part.text, said.end) or _OFFSET.search(rival.field.text)
    if said.kind == "date":
        return bool(named) and ":" in part.text and working.is_a_day_from(said, rival.value)
    gaps = (a - b for a in rival.value.readings for b in said.readings)
    return bool(named) and any(gap % 30 == 0 for gap in gaps)
