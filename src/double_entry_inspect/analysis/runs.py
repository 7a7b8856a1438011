"""A run in an Inspect log, with the scores that it was given."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from double_entry_inspect.analysis.setups import Setup
from double_entry_inspect.checks.reconcile import SCORE_KEYS
from double_entry_inspect.trace.workflow_runs import ROW_KEY, RUN_KEY

if TYPE_CHECKING:
    from inspect_ai.log import EvalSample, EvalSampleSummary

_FINDING_KEYS = ("code", "message", "agent", "step", "call_id", "message_id")
_ATTRIBUTING = ("outcome", "report", "trust")
_REPEATING = ("evidence_rates", "headline")
_GRADES = {"C": 1.0, "P": 0.5, "I": 0.0, "N": 0.0}


@dataclass(frozen=True, slots=True)
class Run:
    """One epoch of one case."""

    setup: Setup
    source: str
    case: str
    epoch: int
    end_reason: str
    """As the log has it, or `missing` for a sample that was planned and never finished."""
    labels: Mapping[str, str] = field(default_factory=dict)
    scores: Mapping[str, float] = field(default_factory=dict)
    """By key, leaving out those that don't apply. Empty for a run that errored."""
    details: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    """Each scorer's metadata."""
    input_tokens: int = 0
    output_tokens: int = 0
    off_scale: frozenset[str] = frozenset()
    """The keys of scores that were given but aren't from 0 to 1."""
    judge_failed: bool = False

    @property
    def scenario(self) -> str:
        return self.labels.get("scenario", self.case)

    @property
    def errored(self) -> bool:
        return self.end_reason in ("error", "missing")

    @property
    def cut_off(self) -> bool:
        return self.end_reason.endswith("_limit") or self.end_reason == "content_filter"

    @property
    def tokens(self) -> int:
        return self.input_tokens + self.output_tokens

    @property
    def findings(self) -> list[Mapping[str, Any]]:
        return self._listed("findings", _FINDING_KEYS)

    @property
    def statements(self) -> list[Mapping[str, Any]]:
        """The false and the unverified. An older log has none."""
        return self._listed("statements", ("text", "step", "verdict", "call_id", "source"))

    @property
    def loose_ends(self) -> list[Mapping[str, Any]]:
        return self._listed("loose_ends", ("kind", "step", "call_id", "message"))

    def _listed(self, name: str, keys: Sequence[str]) -> list[Mapping[str, Any]]:
        """Each once, though two scorers may list it. Another task's own lack our keys."""
        listed = (detail.get(name) for detail in self.details.values())
        unique = {
            tuple(str(item[key]) for key in keys): item
            for each in listed
            if isinstance(each, list)
            for item in each
            if isinstance(item, dict) and all(key in item for key in keys)
        }
        return list(unique.values())

    @property
    def corrections(self) -> int:
        """How many entries were wrong until a later one replaced them."""
        return int(self.details.get("ledger", {}).get("corrections", 0))

    @property
    def judge(self) -> Mapping[str, Any]:
        """What the judge stored, if there was one."""
        stored = (detail.get("judge") for detail in self.details.values())
        return next((each for each in stored if isinstance(each, dict) and "rulings" in each), {})

    @property
    def attribution(self) -> Mapping[str, Any] | None:
        """Who failed and when, where a scorer says."""
        found = (self.details.get(name, {}).get("attribution") for name in _ATTRIBUTING)
        return next((each for each in found if isinstance(each, dict)), None)


def run_of(setup: Setup, source: str, sample: EvalSample | EvalSampleSummary) -> Run:
    metadata, judges = sample.metadata or {}, {setup.settings.get("judge")} - {setup.model}
    usage = [used for model, used in sample.model_usage.items() if model not in judges]
    limit = sample.limit and (sample.limit if isinstance(sample.limit, str) else sample.limit.type)
    ending = f"{limit}_limit" if limit else "stopped"
    given = {} if sample.error else sample.scores or {}
    scored = {_scorer(name): score for name, score in given.items()}
    values = {key: value for name, s in scored.items() for key, value in _values(name, s.value)}
    if "flag_grades" in scored:
        values |= (scored["flag_grades"].metadata or {}).get("rates", {})
    return Run(
        setup=setup,
        source=source,
        case=str(sample.id),
        epoch=sample.epoch,
        end_reason="error" if sample.error else metadata.get("end_reason", ending),
        labels={
            name: value
            for name, value in metadata.items()
            if isinstance(value, str) and name not in (ROW_KEY, RUN_KEY, "end_reason")
        },
        scores={key: value for key, value in values.items() if 0 <= value <= 1},
        details={name: score.metadata or {} for name, score in scored.items()},
        input_tokens=sum(each.total_tokens - each.output_tokens for each in usage),
        output_tokens=sum(each.output_tokens for each in usage),
        off_scale=frozenset(key for key, value in values.items() if not 0 <= value <= 1),
        judge_failed="judge" in setup.settings
        and any(score.reason == "grader_failed" for score in scored.values()),
    )


def _scorer(name: str) -> str:
    """Scoring a log again appends `ledger1`, whose scores and findings replace `ledger`'s."""
    plain = name.rstrip("0123456789")
    return plain if plain in (*SCORE_KEYS, *_REPEATING, "trust") else name


def _values(scorer: str, value: Any) -> Iterator[tuple[str, float]]:
    """The scores that are numbers. Another task's own scorer gives its name to a lone value."""
    if scorer in _REPEATING:
        return
    for key, raw in value.items() if isinstance(value, dict) else [(scorer, value)]:
        number = _GRADES.get(raw) if isinstance(raw, str) else raw
        if isinstance(number, int | float) and not math.isnan(number):
            yield key, float(number)


Measure = str | Callable[[Run], float | None]
"""A score's key, or any other figure of a run, which is None where it doesn't apply."""


def case_means(runs: Iterable[Run], measure: Measure) -> dict[tuple[str, str], float]:
    """A measure, averaged over the epochs of each task and case that has it."""
    values: dict[tuple[str, str], list[float]] = {}
    for run in runs:
        value = run.scores.get(measure) if isinstance(measure, str) else measure(run)
        if value is not None:
            values.setdefault((run.setup.task, run.case), []).append(value)
    return {case: math.fsum(each) / len(each) for case, each in values.items()}
