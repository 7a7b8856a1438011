"""The Agent Trajectory Interchange Format, where a step holds its calls and their results."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from double_entry_inspect.contract import SOLE_AGENT
from double_entry_inspect.trace.build import build_trace
from double_entry_inspect.trace.gaps import SUBAGENT_TURNS, with_evident_gaps
from double_entry_inspect.trace.model import Step, Trace
from double_entry_inspect.trace.readers.content import (
    dig,
    first,
    gap_in,
    id_of,
    present,
    request_of,
    result_step,
    role_of,
    text_of,
    words_of,
)
from double_entry_inspect.trace.readers.openai_chat import numbered_steps


def atif_trace(trajectory: Mapping[str, Any], id: str, source: str) -> Trace:
    return build_trace(
        with_evident_gaps(_steps(trajectory, SOLE_AGENT)),
        id=id_of(first(trajectory, "trajectory_id", "session_id")) or id,
        source=source,
        cut_off=bool(trajectory.get("continued_trajectory_ref")),
        metadata=present(
            format="atif",
            agent=dig(trajectory, "agent", "name"),
            model=dig(trajectory, "agent", "model_name"),
        ),
        tool_definitions=dig(trajectory, "agent", "tool_definitions"),
    )


def _steps(trajectory: Mapping[str, Any], agent: str) -> list[Step]:
    embedded = {
        sub.get("trajectory_id", at): sub
        for at, sub in enumerate(trajectory.get("subagent_trajectories") or ())
    }

    def delegated(key: Any) -> list[Step]:
        sub = embedded.pop(key, None)
        return _steps(sub, str(dig(sub, "agent", "name") or key)) if sub else []

    def convert(step: Mapping[str, Any]) -> Iterator[Step]:
        role = role_of(step.get("source"))
        requests = tuple(
            request_of(call.get("function_name"), call.get("arguments"), call.get("tool_call_id"))
            for call in step.get("tool_calls") or ()
        )
        read = words_of if role == "assistant" else text_of
        results = dig(step, "observation", "results") or ()
        elsewhere = any(
            reference.get("trajectory_id") not in embedded
            for result in results
            for reference in result.get("subagent_trajectory_ref") or ()
        )
        message = step.get("message")
        said = Step(role, read(message), agent, requests, gap=gap_in(message))
        if step.get("is_copied_context"):
            said = said.with_gap("turns", "the trajectory that its context was copied from")
        yield said.with_gap("turns", SUBAGENT_TURNS) if elsewhere else said
        for result in results:
            for reference in result.get("subagent_trajectory_ref") or ():
                yield from delegated(reference.get("trajectory_id"))
            text, answers = text_of(result.get("content")), id_of(result.get("source_call_id"))
            if role == "assistant" or answers:
                # The format has no error flag, so exporters put theirs in `extra`.
                holders = (result, step) if len(results) == 1 else (result,)
                extras = [each.get("extra") for each in holders]
                yield replace(
                    result_step(result.get("content"), answers, None, *extras), agent=agent
                )
            elif text:
                yield Step(role, text, agent)

    steps = numbered_steps(trajectory.get("steps"), convert)
    return steps + [step for key in list(embedded) for step in delegated(key)]
