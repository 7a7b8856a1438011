"""SWE-agent and mini-swe-agent, whose models may write commands as text and not as calls.

The reply to such a command is a user's message.
"""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from double_entry_inspect.trace.build import build_trace
from double_entry_inspect.trace.model import Request, Step, Trace
from double_entry_inspect.trace.readers.content import dig, id_of, present, result_step, text_of
from double_entry_inspect.trace.readers.conversation import conversation_steps
from double_entry_inspect.trace.readers.openai_chat import numbered_steps

_FENCED = re.compile(r"```(?:bash|mswea_bash_command)\s*\n(.*?)\n```", re.DOTALL)
_RETURN_CODE = re.compile(r"<returncode>(-?\d{1,9})</returncode>")
_TIMED_OUT = re.compile(r"The last command <command>.*?</command> timed out", re.DOTALL)


def mini_swe_agent_trace(run: Mapping[str, Any], id: str, source: str) -> Trace:
    steps = _answered(numbered_steps(run.get("messages"), _mini_steps))
    if _is_submitted(run) and steps and steps[-1].role == "tool":
        steps[-1] = replace(steps[-1], exit_code=0)  # Only a command that succeeds can submit.
    return _trace(steps, run, id, source, "mini-swe-agent")


def swe_agent_trace(run: Mapping[str, Any], id: str, source: str) -> Trace:
    steps = _answered(numbered_steps(run["history"], _swe_steps))
    if steps and steps[-1].requests and run["trajectory"]:
        # No model was shown the last result, so the history lacks it.
        steps.append(Step("tool", text_of(run["trajectory"][-1].get("observation"))))
    return _trace(steps, run, id, source, "swe-agent")


def _trace(steps: list[Step], run: Mapping[str, Any], id: str, source: str, format: str) -> Trace:
    return build_trace(
        steps,
        id=id_of(run.get("instance_id")) or id,
        source=source,
        cut_off=not _is_submitted(run),
        metadata=present(
            format=format,
            model=dig(run, "info", "config", "model", "model_name"),
            exit_status=dig(run, "info", "exit_status"),
        ),
    )


def _is_submitted(run: Mapping[str, Any]) -> bool:
    return str(dig(run, "info", "exit_status")).lower() == "submitted"


def _mini_steps(message: Mapping[str, Any]) -> Iterator[Step]:
    if message.get("role") == "exit":
        submitted = dig(message, "extra", "exit_status") == "Submitted"
        yield Step("user" if submitted else "system", text_of(message.get("content")))
        return
    items = message["output"] if message.get("object") == "response" else [message]
    for step in conversation_steps(items):
        if step.role == "assistant" and not step.requests and items == [message]:
            listed = dig(message, "extra", "actions")
            written = _FENCED.findall(step.text)
            # A message with no command, or with several, is turned away.
            commands = [a["command"] for a in listed] if listed else written[: len(written) == 1]
            requests = tuple(Request("bash", {"command": each.strip()}) for each in commands)
            step = replace(step, text=_FENCED.sub("", step.text).strip(), requests=requests)
        elif step.role in ("user", "tool"):
            ending = result_step("", None, None, message.get("extra"))
            shown = _RETURN_CODE.match(step.text)
            code = int(shown[1]) if shown else ending.exit_code
            step = replace(step, exit_code=code)
            if _TIMED_OUT.match(step.text) or "timed out" in str(
                dig(message, "extra", "exception_info")
            ):
                step = replace(step, status="timeout", exit_code=None)
        yield step


def _swe_steps(message: Mapping[str, Any]) -> Iterator[Step]:
    if message.get("is_demo"):
        yield Step("system", text_of(message.get("content")))
        return
    answers = (message.get("tool_call_ids") or [None])[0]
    for step in conversation_steps([{**message, "tool_call_id": answers}]):
        if step.role == "assistant" and not step.requests and message.get("action"):
            request = _swe_request(message["action"].strip())
            step = replace(step, text=text_of(message.get("thought")), requests=(request,))
        yield step


def _swe_request(action: str) -> Request:
    """A command, unless it carries a body of text, which no shell would run."""
    head, *body = action.split("\n")
    tool, _, arguments = head.partition(" ")
    if body and body[-1].strip() == f"end_of_{tool}":
        return Request(tool, {"arguments": arguments, "text": "\n".join(body[:-1])})
    return Request("bash", {"command": action})


def _answered(steps: list[Step]) -> list[Step]:
    waiting = 0
    for at, step in enumerate(steps):
        if step.role == "assistant":
            waiting = len(step.requests) + (waiting if steps[at - 1].role == "assistant" else 0)
        elif waiting and step.role != "system":
            steps[at], waiting = replace(step, role="tool"), waiting - 1
    return steps
