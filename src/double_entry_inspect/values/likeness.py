"""How easily one value could be a changed copy of another."""

from difflib import SequenceMatcher

from double_entry_inspect.values.comparing import in_units
from double_entry_inspect.values.value import Value


def is_near(claim: Value, other: Value) -> bool:
    sizes = in_units(other, claim) if other.unit in ("", claim.unit) else ()
    return any(claim.amount / 2 <= x <= claim.amount * 2 for x in sizes)


def is_alike(claim: Value, other: Value) -> bool:
    if claim.kind == "address":
        return claim.shape == other.shape
    return claim.kind == other.kind or ("*" in claim.key and bool(other.key))


def is_slip(claim: Value, other: Value) -> bool:
    """Whether the claim has the other number's digits in a different order."""
    digits = sorted(f"{claim.amount / claim.step:.0f}")
    return len(digits) > 1 and any(
        sorted(f"{exact / claim.step:.0f}") == digits for exact in in_units(other, claim)
    )


def digits_of(value: Value) -> str:
    return f"{value.amount:.2f}".removesuffix(".00") if value.kind == "number" else value.key


def is_transposed(a: str, b: str) -> bool:
    return a != b and sorted(a) == sorted(b)


def is_one_digit_off(claim: Value, other: Value) -> bool:
    a, b = digits_of(claim), digits_of(other)
    return len(a) == len(b) and sum(map(str.__ne__, a, b)) == 1


def likeness(claim: Value, other: Value) -> float:
    if claim.kind == "number":
        nearest = min(abs(x - claim.amount) for x in in_units(other, claim))
        return is_slip(claim, other) - nearest / (claim.amount + 1)
    if claim.readings and other.readings:
        return -abs(claim.readings[0] - other.readings[0])
    return SequenceMatcher(None, claim.key[:80], other.key[:80]).ratio()
