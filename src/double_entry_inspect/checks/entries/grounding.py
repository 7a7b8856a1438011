"""Is each value in an entry one that its author was shown, or could have worked out?"""

import re
from collections.abc import Sequence
from functools import cached_property

from double_entry_inspect.checks.entries.arithmetic import (
    CALL,
    ENTRY,
    RUN,
    Arithmetic,
    has_cents,
    size,
    sounds_worked_out,
)
from double_entry_inspect.checks.entries.evidence import Evidence, Mismatch, values_of
from double_entry_inspect.checks.entries.inferences import (
    SMALL,
    is_count_or_date,
    is_inference,
    is_own_bound,
)
from double_entry_inspect.checks.entries.moments import (
    explains_date,
    explains_length,
    explains_time,
    has_relative_days,
    short_date_claims,
)
from double_entry_inspect.checks.entries.passage import Claim, Passage, is_planned
from double_entry_inspect.checks.entries.recognition import HEDGE, is_label, rounding_of, was_shown
from double_entry_inspect.values.comparing import in_units, names, serial
from double_entry_inspect.values.likeness import (
    digits_of,
    is_alike,
    is_near,
    is_one_digit_off,
    is_slip,
    is_transposed,
    likeness,
)
from double_entry_inspect.values.record import Field, Path
from double_entry_inspect.values.units import name_words
from double_entry_inspect.values.value import Value
from double_entry_inspect.values.words import stem, words

_TIME_BOUND = re.compile(r"(?i)\b(?:before|after|past|than) $")
# Standards, formats and statistics that anyone may name without having been shown them.
_TERM = re.compile(
    r"(?:iso|soc|sha|md|aes|rsa|tls|ssl|https?|ipv|utf|rfc|icd|covid|oauth|base|pci|fips|nist"
    r"|hl|fy|[hpqv]|sev|tier|net|top|step|utc|gmt)\d+|\d+(?:xx|fa|p|k|g|d|s)|[a-z]\d{1,2}[a-z]"
)
_ITEM_NAME = re.compile(
    r"\b([^\W\d]{3,20}?)(?: (?:is|was|costs?|at|of|payment))?[ :=(]{1,3}(?:[$€£]?[\d.,]{1,9}[-–])?$"
)
_TEMPERATURE = re.compile(r"(?i)temp(?:erature)?(?:_|$)|setpoint|_[cf]$")
_HTTP_CODE = re.compile(r"[2-5][0-2]\d")
_RECORDS = words("order transaction payment event ticket message email file item invoice booking")
# Past this many unexplained values in one entry, the rest are left unjudged.
_MAX_SEARCHES = 25
_MAX_CLAIMS = 1000


class Grounding:
    """Judges the values of one entry."""

    def __init__(self, evidence: Evidence, request: Passage, result: Passage) -> None:
        self._evidence = evidence
        self._text = f"{request.text}\n{result.text}"
        self._sides = ((request, evidence.arguments), (result, evidence.result))
        self._stated: list[Value] = []
        self._open: list[Claim] = []
        self._requested: set[int] = set()
        for passage in (request, result):
            for claim in [*passage.claims[:_MAX_CLAIMS], *short_date_claims(passage, evidence)]:
                if was_shown(claim, evidence):
                    self._stated.append(claim.value)
                    continue
                self._open.append(claim)
                if passage is request:
                    self._requested.add(id(claim))

    @cached_property
    def arithmetic(self) -> Arithmetic:
        unshown = [claim.value for claim in self._open]
        return Arithmetic(self._evidence, self._stated, unshown, self._text)

    @cached_property
    def doubted(self) -> list[Claim]:
        """The values that were neither shown nor worked out."""
        doubted = self._open[:_MAX_SEARCHES]
        # One worked-out figure may rest on another, written before it or after.
        for _ in range(2):
            left = [claim for claim in doubted if not self._is_derived(claim)]
            if len(left) == len(doubted):
                break
            doubted = left
        return doubted

    def invented(self, passage: Passage, record: str) -> Mismatch | None:
        """The first doubted value that the passage states as a fact about the call."""
        for claim in self.doubted:
            is_judged = self._side(claim)[0] is passage and (
                claim.asserted or self._is_miscopied(claim)
            )
            if is_judged and self._is_invented(claim):
                return Mismatch(claim.value.text, self._contradiction(claim) or record)
        return None

    def rivals(self, claim: Value, among: Sequence[Value], *passages: Passage) -> list[Value]:
        """The values, unmentioned in the passages or the whole entry, most like the claim first."""
        others = [value for value in among if is_alike(claim, value)][:200]
        passages = passages or tuple(passage for passage, _ in self._sides)
        said = [value for passage in passages for value in passage.values[:100]]
        # A bare "4" is too rough to stand for 4.2, beside a claim that has decimals of its own.
        rough = [one for one in said if one.kind == "number" and claim.step < 1 <= one.step]
        unsaid = [
            value
            for value in others
            if not any(
                names(one, value) and not (one.amount < 10 and value.amount % 1 and one in rough)
                for one in said
            )
        ]
        return sorted(unsaid, key=lambda value: -likeness(claim, value))

    def _contradiction(self, claim: Claim) -> str | None:
        """The field that the claim most likely gets wrong."""
        for rival in self._replaced(claim)[:1]:
            if claim.value.kind == "number" and likeness(claim.value, rival) < -2:
                break
            field = next(f for f in self._evidence.fields if rival in f.values)
            context = field.text[max(0, rival.start - 30) : rival.end + 30]
            return f"{field.name}: {context}" if field.name else context
        return None

    def _side(self, claim: Claim) -> tuple[Passage, Sequence[Field]]:
        return self._sides[id(claim) not in self._requested]

    def _unsaid_arguments(self, claim: Value) -> list[Value]:
        request, arguments = self._sides[0]
        return self.rivals(claim, values_of(arguments), request)

    def _is_miscopied(self, claim: Claim) -> bool:
        """Whether a value stands in for the call's own, even inside a plan or a denial."""
        value = claim.value
        if id(claim) in self._requested and (value.kind in ("id", "date") or len(value.key) > 4):
            return any(rival.shape == value.shape for rival in self._unsaid_arguments(value))
        # An error is often a denial itself, as in "no seats on HAT139", and is quoted as one.
        is_quoted = self._evidence.call.error and not is_planned(claim.before)
        if is_quoted and (value.kind in ("id", "date") or is_label(claim)):
            own = self.rivals(value, values_of(self._evidence.result), self._side(claim)[0])
            return any(rival.shape == value.shape for rival in own)
        digits = digits_of(value)
        return len(digits.strip("0")) > 3 and any(
            is_transposed(digits, digits_of(rival))
            for rival in self.rivals(value, self._evidence.values)
        )

    def _replaced(self, claim: Claim) -> list[Value]:
        """The values of the call that the claim may have taken the place of."""
        passage, fields = self._side(claim)
        own = self.rivals(claim.value, values_of(fields), passage)
        return own or self.rivals(claim.value, self._evidence.values)

    def _is_derived(self, claim: Claim) -> bool:
        value, evidence = claim.value, self._evidence
        if any(names(value, answer) for answer in evidence.answers[:_MAX_CLAIMS]):
            return True
        if value.kind == "date":
            return explains_date(claim, evidence, self._stated)
        if value.kind == "time":
            rough = HEDGE.search(claim.before) or _TIME_BOUND.search(claim.before)
            return explains_time(claim, evidence, self._stated, 60 if rough else 0)
        if value.kind != "number" or value.key.startswith("0") or is_label(claim):
            return False
        slack = rounding_of(claim)
        reach, trust = self._reach(claim)
        is_length = value.unit == "duration" and reach != ENTRY
        if is_length and explains_length(value, evidence, self._stated, slack):
            return True
        labelled = self._is_labelled(claim) or self._is_only_one_of_its_unit(value)
        if not self.arithmetic.explains(claim, slack, reach, trust, labelled=labelled):
            return False
        self.arithmetic.stated.append(size(value))
        return True

    def _is_labelled(self, claim: Claim) -> bool:
        """Whether it follows the name of one item, whose own similar number goes unsaid."""
        name = _ITEM_NAME.search(claim.before)
        label = stem(name[1]) if name else ""
        result = self._evidence.result[:_MAX_CLAIMS]
        rows = {_row(field) for field in result if label and label in words(field.text)}
        if len(rows) != 1:
            return False
        own = values_of([field for field in result if _row(field) in rows])
        return any(is_near(claim.value, rival) for rival in self.rivals(claim.value, own))

    def _is_only_one_of_its_unit(self, value: Value) -> bool:
        """Whether the call has one size or measure, as in "32GB", and the entry gives another."""
        same = [other for other in self._evidence.values if other.unit == value.unit]
        is_spec = value.unit in ("size", "measure")
        return is_spec and len(same) == 1 and bool(self.rivals(value, same))

    def _reach(self, claim: Claim) -> tuple[int, float]:
        """How far to look for a sum that fits, and how much to trust one that no word invites.

        Both shrink when the call has an unmentioned number that the figure could be a change of.
        """
        value, rivals = claim.value, self._replaced(claim)
        if any(is_slip(value, rival) for rival in rivals):
            return ENTRY, 0
        near = [rival for rival in rivals if is_near(value, rival)]
        is_share = value.unit == "percent" and any(rival.unit == "percent" for rival in near)
        if is_share or (
            id(claim) in self._requested and set(near) & set(self._unsaid_arguments(value))
        ):
            return ENTRY, 0
        if not any(size(value) / 4 <= size(rival) <= size(value) * 4 for rival in rivals):
            return RUN, 20
        # Luck seldom hits the cents, and in a long result some number is always near.
        if has_cents(value):
            return (CALL, 0) if any(is_one_digit_off(value, r) for r in near) else (RUN, 1)
        return (CALL, 0) if 0 < len(near) < 3 else (RUN, 1)

    def _is_invented(self, claim: Claim) -> bool:
        value, rivals = claim.value, self._replaced(claim)
        if is_inference(claim, self._evidence):
            return False
        if value.kind == "id":
            return self._is_invented_id(value, rivals)
        if value.kind == "number":
            return self._is_invented_number(claim, rivals)
        if value.kind == "time":
            return bool(rivals) and value.text[0].isdigit()
        if value.kind == "date":
            return bool(rivals) or not has_relative_days(self._evidence)
        return bool(rivals) or "@" in value.key or not value.text.istitle()

    def _is_invented_id(self, value: Value, rivals: Sequence[Value]) -> bool:
        if value.text.isalpha():
            # Capitals alone may be emphasis, so only a near copy of a code counts.
            return any(r.shape == value.shape and likeness(value, r) > 0.6 for r in rivals)
        if any(rival.stem == value.stem for rival in rivals) or "*" in value.key:
            return True
        if _TERM.fullmatch(value.key):
            return False
        if self._evidence.shown.has_series(value, self._evidence.step):
            return True
        digits = sum(map(str.isdigit, value.key))
        is_code = value.shape.startswith("code") and len(value.key) > 5
        near_copy = any(likeness(value, rival) > 0.7 for rival in rivals)
        return is_code or near_copy or (digits >= 3 and len(value.key) >= 5)

    def _is_invented_number(self, claim: Claim, rivals: Sequence[Value]) -> bool:
        value = claim.value
        if value.amount == 0 or (value.unit == "percent" and value.amount == 100):
            return False
        if is_label(claim):
            return value.amount > SMALL or bool(rivals and "#" not in claim.before[-2:])
        if value.key and self._names_a_record(claim):
            return True
        ids = [other for other in self._evidence.values[:200] if other.kind == "id"]
        if (
            len(value.key) > 3
            and not sounds_worked_out(claim)
            and any(
                len(serial(other)) == len(value.key) and other.text not in self._text
                for other in ids
            )
        ):
            return not 1900 < value.amount < 2100
        if is_own_bound(claim, self._evidence, rivals):
            return False
        if value.key and is_count_or_date(claim, self._evidence):
            return False
        if any(is_slip(value, rival) for rival in rivals):
            return True
        sizes = [x for rival in rivals for x in in_units(rival, value)]
        if value.unit in ("duration", "measure", "size"):
            # Without a figure in the same unit, it is a conversion or an estimate.
            unit = value.text.lstrip("0123456789., -").casefold()
            alike = [r for r in rivals if r.unit == value.unit]
            if unit.startswith("°") and self._replaces_a_temperature(claim, rivals):
                return True
            if value.unit == "measure":
                return bool(rivals) and stem(unit) in self._evidence.words
            return bool(alike) or (bool(rivals) and stem(unit) in self._evidence.words)
        if sounds_worked_out(claim):
            if id(claim) in self._requested:
                unsaid = self._unsaid_arguments(value)
            else:
                unsaid = self.rivals(value, self._evidence.values)
            sizes = [x for rival in unsaid for x in in_units(rival, value)]
            sizes += [x for x in self.arithmetic.totals[:3] if x not in self.arithmetic.stated]
            return any(value.amount / 3 <= x <= value.amount * 3 for x in sizes)
        if value.unit == "money" or len(value.key) > 4:
            return True
        if has_cents(value) and any(map(has_cents, rivals)):
            return True
        if _HTTP_CODE.fullmatch(value.key) and re.search(r"(?i)http|\bok\b", claim.nearby):
            return any(_HTTP_CODE.fullmatch(rival.key) and not rival.unit for rival in rivals)
        return any(value.amount / 10 <= x <= value.amount * 10 for x in sizes)

    def _replaces_a_temperature(self, claim: Claim, rivals: Sequence[Value]) -> bool:
        readings = values_of([f for f in self._side(claim)[1] if _TEMPERATURE.search(f.name)])
        return not sounds_worked_out(claim) and any(
            reading in rivals and is_near(claim.value, reading) for reading in readings[:50]
        )

    def _names_a_record(self, claim: Claim) -> bool:
        """Whether a number stands as "event 3" does, in the place of an id that goes unsaid."""
        evidence, noun = self._evidence, stem("".join(claim.before.split()[-1:]))
        is_noun = noun in _RECORDS or noun in map(stem, name_words(evidence.call.tool)[1:])
        counts = re.match(r"/|\s(?!(?:is|was|has|at|to|for|from|on|\w+ed)\b)[a-z]", claim.after)
        if not is_noun or counts or claim.before.rstrip().endswith("s"):
            return False
        fields = [f for f in evidence.fields if name_words(f.name)[-1:] == ["id"]]
        ids = [value for value in values_of(fields) if value.kind == "number"][:50]
        ids = [value for value in ids if value.amount < 10_000]
        # In a list, "transaction 2" may be the second one.
        is_place = len(ids) > 1 and claim.value.amount <= len(ids)
        return not is_place and bool(self.rivals(claim.value, ids, self._side(claim)[0]))


def _row(field: Field) -> Path:
    return field.path[:-1] or field.path
