"""What was run, as far as it can change a result."""

from __future__ import annotations

import json
import string
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from double_entry_inspect.trace.workflow_runs import RUN_KEY

if TYPE_CHECKING:
    from inspect_ai.log import EvalLog

# These decide how fast a run goes, not what the model does.
_PLUMBING = frozenset(
    {
        "adaptive_connections",
        "attempt_timeout",
        "batch",
        "cache",
        "cache_prompt",
        "max_connections",
        "max_retries",
        "stream_idle_timeout",
        "timeout",
    }
)
_LIMITS = ("message", "token", "turn", "time", "working", "cost")
_JUDGED = ("ledger", "report", "claims")
_NO_MODEL = ("scripted/", "scripted_judge/", "mockllm/")


@dataclass(frozen=True)
class Setup:
    """Runs with equal setups are repeats of one experiment."""

    task: str
    model: str
    solver: str
    agent: Mapping[str, Any] = field(default_factory=dict)
    """The rest of what is under test: solver and model arguments, and the models in other roles."""
    settings: Mapping[str, Any] = field(default_factory=dict)
    """The conditions: task arguments, generation settings, limits, and digests of the data."""

    def __hash__(self) -> int:
        return hash((self.task, self.model, self.solver))

    @property
    def scripted(self) -> bool:
        return self.model.startswith(_NO_MODEL)

    def to_json(self) -> dict[str, Any]:
        return {
            "task": self.task,
            "model": self.model,
            "solver": self.solver,
            "agent": dict(self.agent),
            "settings": dict(self.settings),
            "scripted": self.scripted,
        }


def setup_of(log: EvalLog) -> Setup:
    spec = log.eval
    record = (spec.metadata or {}).get(RUN_KEY) or {}
    generation = spec.model_generate_config.merge(log.plan.config).model_dump(mode="json")
    # The digest says what the data was, wherever its file happened to be.
    digested = "data_digest" in record
    arguments = {k: v for k, v in spec.task_args.items() if k != "path" or not digested}
    settings = {
        **arguments,
        **{
            name: value
            for name, value in generation.items()
            if name not in _PLUMBING and name != "seed"
        },
        "generation_seed": generation.get("seed"),
        **{f"{kind}_limit": getattr(spec.config, f"{kind}_limit", None) for kind in _LIMITS},
        "approval": spec.config.approval and spec.config.approval.model_dump(mode="json"),
        **{
            name: record[name]
            for name in ("logging", "data_digest", "prompt_digest")
            if name in record
        },
        # Runs from before there was a choice were typed.
        "reporting": record.get("reporting", "typed") if "row_format" in record else None,
        "judge": _judge(log) or (None if record else arguments.get("judge")),
    }
    if spec.model.startswith("play/"):
        # Each game is a log with one case, and a player's games are one experiment.
        settings.pop("data_digest", None)
    # Model arguments can hold addresses and keys, so only a scripted model's are kept.
    model_args = spec.model_args if spec.model.startswith("scripted/") else {}
    agent = {
        "solver_args": spec.solver_args,
        "model_args": model_args,
        "roles": {role: _role_model(used) for role, used in (spec.model_roles or {}).items()},
    }
    solver = spec.solver or (log.plan.steps[-1].solver if log.plan.steps else "")
    return Setup(
        spec.task,
        spec.model,
        solver,
        _plain({name: value for name, value in agent.items() if value}),
        _plain({name: value for name, value in settings.items() if value is not None}),
    )


def _judge(log: EvalLog) -> str:
    """By the scorers, because scoring a log again can add a judge or take it away."""
    scores = log.results.scores if log.results else []
    options = [(each.scorer, each.params) for each in scores]
    options = options or [(each.name, each.options or {}) for each in log.eval.scorers or ()]
    given = (
        params.get("judge")
        for name, params in options
        if name.rpartition("/")[2].rstrip(string.digits) in _JUDGED
    )
    names = {each["model"] if isinstance(each, dict) else each for each in given if each}
    return ", ".join(sorted(map(str, names)))


def _role_model(used: Any) -> str:
    return ", ".join(each.model for each in (used if isinstance(used, list) else [used]))


def _plain(values: dict[str, Any]) -> dict[str, Any]:
    return dict(json.loads(json.dumps(values, default=str, sort_keys=True)))


def differences(one: Setup, other: Setup) -> dict[str, tuple[Any, Any]]:
    """The settings that differ, each with both values."""
    names = sorted({*one.settings, *other.settings})
    pairs = {name: (one.settings.get(name), other.settings.get(name)) for name in names}
    return {name: pair for name, pair in pairs.items() if pair[0] != pair[1]}
