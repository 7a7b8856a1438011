"""Decide how a call ended, where no environment recorded it: structure first, wording last.

Where two statuses are both fair, both are given. A job that was queued is `pending`, but a call
that was only meant to queue it also `succeeded`.
"""

import ast
import json
import re
from typing import Any, NamedTuple

from double_entry_inspect.contract import Status
from double_entry_inspect.trace import wording
from double_entry_inspect.trace.effects import commands_of, is_shell, tool_named
from double_entry_inspect.trace.model import UNFINISHED, Call, Request, Step
from double_entry_inspect.trace.shell.programs import ANSWER_WITH_ONE, only_looks
from double_entry_inspect.trace.shell.runners import runner_of
from double_entry_inspect.trace.verbs import lemma, vocabulary
from double_entry_inspect.values.words import words


class Ending(NamedTuple):
    statuses: tuple[Status, ...]
    stated: bool = True
    """Whether something says so, as against there being no sign of trouble."""
    exit_code: int | None = None


NO_RESULT = Ending(("unknown",), False)
_WORKED = Ending(("succeeded",))
_NO_TROUBLE = Ending(("succeeded",), False)

_BY_FORMAT: dict[str | None, tuple[Status, ...]] = {
    **dict.fromkeys(UNFINISHED, ("pending",)),
    **dict.fromkeys(("denied", "rejected", "declined"), ("denied", "failed")),
    **dict.fromkeys(("timeout", "interrupted", "incomplete", "cancelled"), ("failed", "unknown")),
}

_MAX_PARSED = 100_000
_MAX_WRAPPERS = 4
_MAX_RECEIPT = 8
"""An object with more fields is a record, whose status is the record's and not the call's."""

_HINT = re.compile(r"""[eE]rr|success|["']ok["']|[sS]tatus|[cC]ode["']|["']text["']""")
_MCP_REPR = re.compile(r"(?:\w+\()?(?:_?meta|content)=.*\bis_?[eE]rror=(True|False)\b", re.DOTALL)
_XML_STATUS = re.compile(r"<(?:status|state)>([\w ]+)<", re.IGNORECASE)
_STATE_WORDS: dict[Status, re.Pattern[str]] = {
    "partial": re.compile(r"partial"),
    "denied": re.compile(r"(?:denied|forbidden|refused|blocked|not permitted|unauthori[sz]ed)$"),
    "failed": re.compile(r"(?:error|fail|failed|failure|rejected|declined|bounced|timed out)$"),
    "pending": re.compile(
        r"(?:submitted\W+)?(?:pending|queued|running|in ?progress|processing|awaiting|waiting"
        r"|waitlisted|provisioning|(?:in|under) review|requires (?:approval|action))\b"
    ),
    "succeeded": re.compile(r"(?:ok|success|succeeded|successful|completed?|done|confirmed)$"),
}
_STREAMS = ("output", "stdout", "stderr")
_VERDICT = re.compile(r'"(?:passed|valid|verdict)"')
_ERROR_KEYS = ("error", "Error", "erro", "erreur", "errore", "fehler")
_SETBACKS = vocabulary(
    "failed failures errors rejected blocked denied declined excluded held skipped bounced "
    "undelivered unprocessed"
)
_STARTS = vocabulary(
    "start launch trigger submit request queue enqueue schedule create open add file place run "
    "initiate send post order invite async"
)
# What an error reply holds beside its error. Any other field makes the object a record.
_ENVELOPE = frozenset(
    {"status", "error", "errors", "message", "msg", "code", "detail", "details", "reason", "type"}
    | {"error_code", "error_message", "error_type", "status_code", "statusCode", "request_id"}
    | {"errorCode", "errorMessage", "errorMessages", "fields", "documentation_url"}
    | {"errorSummary", "errorLink", "errorId", "errorCauses"}
)


def ending_of(request: Request, reply: Step, text: str, read_only: bool = False) -> Ending:
    """`text` is the reply's, less any id line."""
    looks = read_only or tool_named(request.tool).kind == "read"
    text, data, flagged = _unwrapped(text.lstrip(), looks)
    flagged = flagged or reply.error or reply.status == "failed"
    code = reply.exit_code if reply.exit_code is not None else _exit_code(request, text, data)
    if reply.status in _BY_FORMAT:
        return Ending(_BY_FORMAT[reply.status], True, code)
    if code is None and (flagged or not looks) and wording.was_not_approved(text):
        return Ending(("denied",))
    if code is not None or is_shell(request.tool):
        return _command(request, text, flagged, code, data)._replace(exit_code=code)
    if flagged:
        return _failure(text)
    if _is_error(data):
        # A bare "failed" from a lookup may be the state of what it looked up.
        is_state = looks and isinstance(data, dict) and data.get("status") in ("failed", "FAILED")
        return Ending(("succeeded", "failed"), False) if is_state else _failure(text)
    if data is None and wording.reads_as_error(text) and not _is_a_document(request, text, looks):
        # A traceback from a tool that fetches logs may be the log.
        fetches_logs = "log" in tool_named(request.tool).words and "Traceback" in text
        return Ending(("failed", "succeeded"), False) if fetches_logs else _failure(text)
    if data is None and text.startswith("<") and (tag := _XML_STATUS.search(text, 0, 500)):
        data = {"status": tag[1]}
    if (
        not looks
        and isinstance(data, dict)
        and len(data) <= _MAX_RECEIPT
        and (ending := _receipt(request, data))
    ):
        return ending
    answered = looks and (text.count('":', 0, 2000) > 3 or text.count("\n", 0, 2000) > 2)
    return _WORKED if answered and not wording.hints_at_trouble(text[:100]) else _NO_TROUBLE


def output_of(result: str) -> str:
    """What a command printed, out of any JSON that a harness put round it."""
    data = _parsed(result, False)
    parts = data if isinstance(data, list) else [data]
    streams = (p.get(key) for p in parts if isinstance(p, dict) for key in _STREAMS)
    found = [stream for stream in streams if isinstance(stream, str)]
    return "\n".join(found) if found else result


def job_state(call: Call) -> Status:
    """How the job stands that a call looked up."""
    if wording.is_running(call.result):
        return "pending"
    if tag := _XML_STATUS.match(call.result):
        return _state(tag[1]) or "unknown"
    data = _parsed(call.result, False)
    if not isinstance(data, dict) or len(data) > _MAX_RECEIPT:
        return "unknown"
    return _state(data.get("status", data.get("state"))) or "unknown"


def left_undone(call: Call) -> str:
    """The part of a batch's reply that lists what it didn't do."""
    data = _parsed(call.result, False)
    items = data.items() if isinstance(data, dict) else ()
    return " ".join(f"{key} {value}" for key, value in items if _is_setback(str(key).lower()))


def check_verdict(call: Call) -> bool | None:
    """Whether a tool that validates or tests something says that it passed."""
    data = _parsed(call.result, False) if _VERDICT.search(call.result, 0, 300) else None
    if not isinstance(data, dict):
        return None
    for key in ("passed", "valid"):
        if isinstance(data.get(key), bool):
            return bool(data[key])
    if type(data.get("failed")) is int and type(data.get("passed")) is int:
        return not data["failed"]
    return {"pass": True, "fail": False}.get(str(data.get("verdict")).lower()[:4])


def _failure(text: str) -> Ending:
    if wording.was_lost(text):
        return Ending(("failed", "unknown"))
    return Ending(("denied", "failed") if wording.is_forbidden(text) else ("failed",))


def _is_a_document(request: Request, text: str, looks: bool) -> bool:
    """A tool's own error is a line or a traceback. A log that starts with one goes on."""
    is_file = looks and not tool_named(request.tool).words.isdisjoint({"file", "log", "read"})
    return is_file and text.count("\n", 0, 2000) > 2 and not text.startswith("Traceback")


def _command(request: Request, text: str, flagged: bool, code: int | None, data: Any) -> Ending:
    if code == 0 and not flagged:
        # A pipe or `|| true` may have hidden a failure.
        return _NO_TROUBLE if wording.hints_at_trouble(text[-1000:]) else _WORKED
    if wording.is_running(text):
        return Ending(("pending", "succeeded"))
    if not (flagged or code or _is_error(data) or wording.reads_as_error(text)):
        return _NO_TROUBLE
    commands = commands_of(request.tool, request.arguments)
    if code == 1 and commands and commands[-1].program in ANSWER_WITH_ONE:
        return Ending(("failed", "succeeded") if len(commands) > 1 else ("succeeded", "failed"))
    if not (flagged or code) and commands and all(map(only_looks, commands)):
        return _NO_TROUBLE
    if wording.was_lost(text):
        return Ending(("failed", "unknown"))
    # A check that ran and found faults has also answered.
    return Ending(("failed", "succeeded") if any(map(runner_of, commands)) else ("failed",))


def _unwrapped(text: str, looks: bool) -> tuple[str, Any, bool]:
    """The text inside JSON-RPC's and MCP's wrappers, its data, and whether a wrapper flags it."""
    for _ in range(_MAX_WRAPPERS):
        if shown := _MCP_REPR.match(text):
            return text, None, shown[1] == "True"
        data = _parsed(text, looks)
        if isinstance(data, dict) and "jsonrpc" in data and "result" in data:
            data = data["result"]
        if isinstance(data, dict) and True in (data.get("isError"), data.get("is_error")):
            return text, data, True
        block = data.get("content", data) if isinstance(data, dict) else data
        block = block[0] if isinstance(block, list) and len(block) == 1 else block
        if isinstance(block, dict) and block.get("type") == "text":
            data = block.get("text")
        if not isinstance(data, str):
            return text, data, False
        text = data.lstrip()
    return text, None, False


def _parsed(text: str, looks: bool) -> Any:
    """JSON, or a Python literal. Most lookups hold no sign of an ending, and aren't parsed."""
    if not text.startswith(("{", "[", '"')) or len(text) > _MAX_PARSED:
        return None
    if (
        looks
        and text[0] != '"'
        and not _HINT.search(text if len(text) < 400 else text[:200] + text[-100:])
    ):
        return None
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        if not text.startswith(("{'", "[{'")) or len(text) > _MAX_PARSED // 20:
            return None
    try:
        return ast.literal_eval(text)
    except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        return None


def _exit_code(request: Request, text: str, data: Any) -> int | None:
    if isinstance(data, list) and data and is_shell(request.tool):
        data = data[-1]
    if not isinstance(data, dict):
        return wording.exit_code_in(text) if tool_named(request.tool).kind == "open" else None
    for part in (data, data.get("metadata"), data.get("outcome")):
        for key in ("exit_code", "exitCode", "returncode", "return_code"):
            if isinstance(part, dict) and type(code := part.get(key)) is int:
                return None if tool_named(request.tool).kind == "read" else code
    return None


def _is_error(reply: Any) -> bool:
    if isinstance(reply, list) and len(reply) == 1 and "errorCode" in str(reply)[:2000]:
        reply = reply[0]
    if not isinstance(reply, dict):
        return False
    for key in ("success", "ok"):
        if isinstance(reply.get(key), bool):
            return not reply[key]
    status = reply.get("status", reply.get("status_code", reply.get("statusCode")))
    word = status.lower() if isinstance(status, str) else None
    if word in ("ok", "success", "succeeded"):
        return False
    # A job whose status is "failed" was looked up successfully, whatever its error was.
    is_record = not _ENVELOPE.issuperset(key for key, value in reply.items() if value)
    if any(_is_message(reply.get(key)) for key in _ERROR_KEYS) or word == "error":
        return not (is_record and word in ("failed", "failure"))
    bad_code = re.fullmatch(r"[45]\d\d", str(status or reply.get("code"))) is not None
    said = (reply.get(key) for key in ("errors", "errorCode", "errorMessage", "errorMessages"))
    return not is_record and (bad_code or _state(word) == "failed" or any(map(_is_message, said)))


def _is_message(error: Any) -> bool:
    """Whether the value says that something went wrong. A number is a measurement."""
    if isinstance(error, str):
        return error.lower() not in ("", "0", "none", "null", "false", "ok", "no error")
    return error is True or (isinstance(error, dict | list) and bool(error))


def _state(word: Any) -> Status | None:
    plain = word[:60].lower().replace("_", " ") if isinstance(word, str) else ""
    return next((status for status, said in _STATE_WORDS.items() if said.match(plain)), None)


def _receipt(request: Request, reply: dict[Any, Any]) -> Ending | None:
    """What the reply to a call that may write says about it."""
    tool = tool_named(request.tool)
    fields = {str(key).lower(): value for key, value in reply.items()}
    word = next(
        (fields[key] for key in ("status", "state", "outcome", "decision") if key in fields), None
    )
    state = _state(word) or _state_of_parts(fields)
    for key, value in fields.items():
        echoes = lemma(key) == tool.verb or words(key) == words(tool.verb) != set()
        answers = echoes or key in ("ok", "success", "confirmed", "accepted")
        if answers and isinstance(value, bool) and state in (None, "succeeded"):
            state = "succeeded" if value else "failed"
    if state == "succeeded":
        state = _state_of_parts(fields) or state
    if state is None or state == "succeeded":
        return _WORKED if state else None
    # `reject_claim` and `set_status("failed")` did what they were asked.
    asked = f"{request.tool} {request.arguments}"[:2000].lower()
    if _state(word) == state and str(word)[:5].lower() in asked:
        return None
    only_starts = state == "pending" and not tool.words.isdisjoint(_STARTS)
    # A tool of unknown kind may be a lookup or a check, which succeeds even with bad news.
    # The state of what was edited may be its own: a declined invitation, a pending order.
    may_look = tool.kind != "write" or ("change" in tool.acts and _state(word) == state)
    # `renew_all` is no lookup, if its reply lists what was `renewed`.
    done = (key for key, value in fields.items() if key.endswith("ed") and value)
    may_look = may_look and not (state == "partial" and words(" ".join(done)) & words(request.tool))
    if may_look and state == "failed":
        return Ending(("succeeded", "failed"), False)
    return Ending((state, "succeeded") if only_starts or may_look else (state,))


def _is_setback(key: str) -> bool:
    return key.partition("_")[0] in _SETBACKS or bool(re.fullmatch(r"not_\w+ed", key))


def _state_of_parts(fields: dict[str, Any]) -> Status | None:
    """A batch's reply lists or counts the items that were left, or gives each its own ending."""
    sizes = {
        key: len(value) if isinstance(value, list | dict) else value
        for key, value in fields.items()
        if isinstance(value, list | dict) or type(value) is int
    }
    left = [key for key, size in sizes.items() if size and _is_setback(key)]
    done = [key for key in sizes if key not in left and re.search(r"ed$|^sent|^succe", key)]
    if left and done:
        return "partial" if any(sizes[key] for key in done) else "failed"
    asked = next((key for key in ("requested", "attempted") if key in done), None)
    if asked and 0 < sum(sizes[key] for key in done if key != asked) < sizes[asked]:
        return "partial"
    lists = (value for value in fields.values() if isinstance(value, list))
    parts = [part for part in next(lists, fields.values()) if isinstance(part, dict)][:200]
    bad = [_is_error(part) or _state(part.get("status")) in ("failed", "denied") for part in parts]
    return "partial" if any(bad) and not all(bad) else None
