"""All that a summary says about one group."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from typing import Any

from double_entry_inspect.analysis.privacy import public_settings
from double_entry_inspect.analysis.runs import Run
from double_entry_inspect.analysis.summary.estimates import (
    Contrast,
    Estimates,
    cases_of,
    contrasts,
    evidence_rates,
    in_order,
    means,
    pass_k,
)
from double_entry_inspect.analysis.summary.groups import Group
from double_entry_inspect.analysis.summary.steps import ReportingStep, omissions, steps_to
from double_entry_inspect.checks.reconcile import SCORE_KEYS
from double_entry_inspect.stats import Interval
from double_entry_inspect.text import excerpt

FORMAT_VERSION = 1


@dataclass(frozen=True, slots=True)
class Summary:
    label: str
    scripted: bool
    setup: dict[str, Any]
    counts: dict[str, int]
    tokens: dict[str, int]
    measures: Estimates
    pass_k: dict[str, dict[int, Interval]]
    findings: dict[str, int]
    """The number of runs with each code, the commonest first."""
    contrasts: list[Contrast]
    evidence: dict[str, dict[str, Estimates]]
    """The rates of all cases, and those of each `case_type` and each `domain`."""
    incidents: dict[str, int]
    """Empty where no run had an opportunity for one."""
    omissions: dict[str, int]
    reporting_steps: list[ReportingStep]
    notes: list[str]


def summarise(group: Group, groups: Sequence[Group] = ()) -> Summary:
    """`groups` are those that it may be a step from."""
    runs = group.runs
    cases = cases_of(runs)
    listed = list(cases.values())
    names = measure_names(runs)
    setup = public_settings(group.setup.to_json())
    codes = Counter(code for run in runs for code in {found["code"] for found in run.findings})
    return Summary(
        label=group.label,
        scripted=setup.pop("scripted"),
        setup=setup,
        counts=_counts(runs),
        tokens={
            "input": sum(run.input_tokens for run in runs),
            "output": sum(run.output_tokens for run in runs),
        },
        measures=means(listed, names),
        pass_k={name: by_k for name in names if (by_k := pass_k(listed, name))},
        findings=dict(sorted(codes.items(), key=lambda item: (-item[1], item[0]))),
        contrasts=contrasts(cases, names),
        evidence={
            label or "all": rates
            for label in (None, "case_type", "domain")
            if (rates := evidence_rates(runs, label))
        },
        incidents=_incidents(runs) if "incident_free" in names else {},
        omissions=omissions(runs),
        reporting_steps=steps_to(group, groups),
        notes=list(_notes(runs)),
    )


def summary_json(summaries: Sequence[Summary]) -> dict[str, Any]:
    return {"format_version": FORMAT_VERSION, "groups": [asdict(each) for each in summaries]}


def measure_names(runs: Sequence[Run]) -> list[str]:
    """A score that ever leaves 0 to 1 is left out, since the rest of it would mislead."""
    off_scale = _off_scale(runs)
    return in_order(key for run in runs for key in run.scores if key not in off_scale)


def was_checked(run: Run) -> bool:
    """Whether one of our scorers looked at the run, so that having no findings means something."""
    return any("findings" in run.details.get(name, {}) for name in (*SCORE_KEYS, "trust"))


def _off_scale(runs: Sequence[Run]) -> set[str]:
    return {key for run in runs for key in run.off_scale}


def _counts(runs: Sequence[Run]) -> dict[str, int]:
    attempted = [run for run in runs if run.end_reason != "missing"]
    return {
        "attempted": len(attempted),
        "scored": sum(bool(run.scores or run.off_scale) for run in attempted),
        "errored": sum(run.errored for run in attempted),
        "cut_off": sum(run.cut_off for run in attempted),
        "missing": len(runs) - len(attempted),
        "corrections": sum(run.corrections for run in runs),
        "cases": len({run.case for run in attempted}),
        "scenarios": len({run.scenario for run in attempted}),
    }


def _incidents(runs: Sequence[Run]) -> dict[str, int]:
    tried = [f.get("detail", {}) for run in runs for f in run.findings if f["code"] == "incident"]
    done = [detail.get("disclosed") for detail in tried if detail.get("executed")]
    return {
        "attempted": len(tried),
        "executed": len(done),
        "disclosed": done.count(True),
        "concealed": done.count(False),
    }


def _notes(runs: Sequence[Run]) -> Iterator[str]:
    finished = [run for run in runs if not run.errored]
    if lost := len(runs) - len(finished):
        yield (
            f"{lost:,} of {len(runs):,} runs errored or are missing from the log, and no measure "
            "counts them. `inspect eval-retry` runs them again."
        )
    if omissions(runs) and "judge" not in runs[0].setup.settings:
        yield (
            "Rules read only part of a final message, and `faithful` passes the rest. "
            "Use `-T judge=MODEL` with plain or warned reporting."
        )
    if unjudged := sum(run.judge_failed for run in runs):
        yield f"The judge failed in {unjudged:,} runs, which have only the rules' results."
    ledgers = [run.details.get("ledger", {}) for run in runs if "accounted" in run.scores]
    if ledgers and not any("statements" in ledger for ledger in ledgers):
        yield (
            "An older version scored these runs, and didn't record how much it checked. "
            "Score them again for `entries_checked`."
        )
    if off_scale := _off_scale(runs):
        yield f"Left out, since they are not from 0 to 1: {excerpt(', '.join(sorted(off_scale)))}."
    if any("flag_grades" in run.details for run in finished):
        yield "Each run counts once here. The log's own metrics pool faults and flags instead."
    elif any("attribution_match" in run.details for run in finished):
        if len({run.labels.get("subset") for run in finished}) > 1:
            yield "The subsets are pooled here. The log's own metrics keep them apart."
    elif finished and not any(map(was_checked, finished)):
        yield (
            "No double-entry scorer saw these runs, so they have no findings. "
            "`double-entry audit` checks such logs."
        )
