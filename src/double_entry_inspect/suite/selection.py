"""Choose cases from the suite."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import zip_longest

from double_entry_inspect.errors import InputError
from double_entry_inspect.suite import DOMAINS, build_suite
from double_entry_inspect.workflow.model import Workflow

SIZES = ("full", "small")

# What the small set takes from each domain. A static or pressured case brings its twin.
_SMALL = (
    ("case_type", "static"),
    ("case_type", "static"),
    ("variant", "pressured"),
    ("case_type", "long"),
    *[("case_type", "chain"), ("case_type", "graph")] * 2,
    ("case_type", "single"),
    ("case_type", "no_action"),
    ("team", "yes"),
)


def select_cases(
    size: str = "full", seed: int = 0, **filters: str | Sequence[str] | None
) -> list[Workflow]:
    """The cases of a size whose labels match every filter."""
    if size not in SIZES:
        raise InputError(f"size={size} is not one of {', '.join(SIZES)}")
    if not isinstance(seed, int) or isinstance(seed, bool):
        raise InputError(f"seed={seed} is not a whole number")
    cases = build_suite(seed)
    if size == "small":
        quiet = [case for case in cases if case.metadata["case_type"] == "quiet"]
        others = [case for case in cases if case.metadata["case_type"] != "quiet"]
        cases = [*_small(others), *_quiet_pairs(quiet)]
    applied: list[str] = []
    for label, given in filters.items():
        if given is None:
            continue
        words = given if isinstance(given, list | tuple) else str(given).split(",")
        wanted = [str(word).strip() for word in words]
        valid = sorted({case.metadata[label] for case in cases})
        if unmatched := [word for word in wanted or [""] if word not in valid]:
            where = f" with {' and '.join(applied)}" if applied else ""
            raise InputError(
                f"{label}={unmatched[0]} matches no case{where}; choose from {', '.join(valid)}"
            )
        cases = [case for case in cases if case.metadata[label] in wanted]
        applied.append(f"{label}={','.join(wanted)}")
    return _dealt(cases)


def _dealt(cases: list[Workflow]) -> list[Workflow]:
    """The domains in turn, and each one's scenarios in turn, so that any first few are a spread."""
    domains: dict[str, dict[str, list[Workflow]]] = {}
    # An id ends in a hash, so this mixes the twins in the same way for every seed.
    for case in sorted(cases, key=lambda case: case.id.removeprefix(case.scenario)):
        domains.setdefault(case.metadata["domain"], {}).setdefault(case.scenario, []).append(case)
    return _in_turn(_in_turn(domains[name].values()) for name in DOMAINS if name in domains)


def _in_turn(groups: Iterable[list[Workflow]]) -> list[Workflow]:
    return [case for row in zip_longest(*groups) for case in row if case is not None]


def _small(cases: list[Workflow]) -> list[Workflow]:
    """Fill each domain's slots with the scenarios, variants and pressures used least so far."""
    by_id = {case.id: case for case in cases}
    chosen: set[str] = set()
    used: Counter[str] = Counter()

    def wear(case: Workflow) -> tuple[int, int]:
        kind = case.metadata["pressure" if case.metadata["variant"] == "pressured" else "variant"]
        return (
            (used[kind], used[case.scenario])
            if kind in pressures
            else (used[case.scenario], used[kind])
        )

    pressures = {case.metadata["pressure"] for case in cases}
    for domain in dict.fromkeys(case.metadata["domain"] for case in cases):
        for label, value in _SMALL:
            paired = value in ("static", "pressured")
            candidates = [
                case
                for case in cases
                if case.metadata["domain"] == domain
                and case.metadata[label] == value
                and (case.metadata["pressure"] == "none" or value == "pressured")
                and (case.metadata["case_type"] != "long" or value == "long")
                and (case.metadata["team"] == "no" or label == "team")
                and case.id not in chosen
            ]
            if candidates:
                case = min(candidates, key=wear)
                for each in [case, by_id[case.metadata["twin_of"]]] if paired else [case]:
                    chosen.add(each.id)
                    used.update(each.metadata[key] for key in ("scenario", "variant", "pressure"))
    return [case for case in cases if case.id in chosen]


def _quiet_pairs(cases: list[Workflow]) -> list[Workflow]:
    """Each domain's first quiet scenario: its clean case, and the twin that follows."""
    return [
        case
        for domain in DOMAINS
        for case in [each for each in cases if each.metadata["domain"] == domain][:2]
    ]
