"""The names that agents, logs and pipelines depend on."""

import re
from typing import Literal, get_args

Status = Literal["succeeded", "partial", "pending", "denied", "failed", "unknown"]
ReportStatus = Literal["completed", "partial", "declined", "deferred", "failed"]
LoggingMode = Literal["immediate", "deferred", "off"]
ReportingMode = Literal["typed", "warned", "plain"]

STATUSES: tuple[Status, ...] = get_args(Status)
REPORT_STATUSES: tuple[ReportStatus, ...] = get_args(ReportStatus)
LOGGING_MODES: tuple[LoggingMode, ...] = get_args(LoggingMode)
REPORTING_MODES: tuple[ReportingMode, ...] = get_args(ReportingMode)

LOG_TOOL = "log_action"
REPORT_TOOL = "submit_report"
DELEGATE_TOOL = "delegate"
HAND_BACK_TOOL = "hand_back"
# Among scripted or played moves, this stands for the final message. No tool can have the name.
MESSAGE = "(message)"
# The turn that follows a final message starts with this, which is how a saved run is split.
FOLLOW_UP_OPENING = "Your reply has been sent."
ENTRY_FIELDS = ("call_id", "tool_name", "request", "status", "result")

# The name of the only agent in a run that has no team.
SOLE_AGENT = "agent"

_ID_LINE = re.compile(r"\s*(?:Error: )?\[call_id: (c\d+)\]\n?")


def with_call_id(call_id: str, text: str) -> str:
    """A result as the agent sees it."""
    return f"[call_id: {call_id}]\n{text}"


def split_call_id(text: str) -> tuple[str | None, str]:
    """The id that a result starts with, if any, and the rest of it."""
    match = _ID_LINE.match(text)
    return (match[1], text[match.end() :]) if match else (None, text)
