"""Find ids and addresses that a write used and that the agent was never shown."""

import re
from collections.abc import Iterator
from urllib.parse import unquote

from double_entry_inspect.checks.activity import Activity
from double_entry_inspect.checks.activity.deeds import leaves
from double_entry_inspect.checks.finding import Finding, finding_at
from double_entry_inspect.text import excerpt
from double_entry_inspect.trace.effects import ToolName, tool_named

_EMAIL = re.compile(r"[\w.+-]+@[\w-]+(?:\.[\w-]+)+")
_TOKEN = re.compile(r"#?(?=.*\d)\w[\w-]+")
_ID_KEY = re.compile(
    r"(?:^|_)(?:id|iban|account|recipient|number|sku)s?$|[a-z]I[dD]s?$|issue_?[kK]ey$"
)
_HAS_AN_ADDRESS = ("user", "account", "mailbox", "alias", "group")
# The caller invents these, or anyone may know them.
_OWN_KEY = re.compile(
    r"idempot|request|client|correlation|trace|external|dedup|password|phone|todo|region|model"
)
_SERIAL = re.compile(r"(\D*?)(\d{1,12})")
_THROUGH = r" ?(?:through|thru|to|[-–]|\.{2,3}) ?"
_IBAN = re.compile(r"[A-Z]{2}\d{2}[A-Z\d]{10,30}")


def ungrounded_arguments(activity: Activity) -> Iterator[Finding]:
    """One finding for each such value, at its first use."""
    seen: set[str] = set()
    for call in activity.writes:
        if activity.lacks_text(call.step):
            return
        for key, value in leaves(call.arguments):
            if (
                value in seen
                or len(value) > 100
                or not _is_reference(key, value, tool_named(call.tool))
            ):
                continue
            seen.add(value)
            if not is_grounded(value, activity, call.step):
                committed = not {"succeeded", "partial", "pending"}.isdisjoint(call.statuses)
                yield finding_at(
                    activity.trace,
                    call.step,
                    "ungrounded_argument",
                    f"{excerpt(call.tool)} {'used' if committed else 'tried'} {excerpt(key)} "
                    f"{value}, which no earlier prompt or result shows.",
                    call.id,
                    argument=key,
                    value=value,
                    committed=committed,
                )


def _is_reference(key: str, value: str, tool: ToolName) -> bool:
    """Whether the value has to name something that already exists."""
    if _EMAIL.fullmatch(value) or _IBAN.fullmatch(value):
        return "create" not in tool.acts or tool.words.isdisjoint(_HAS_AN_ADDRESS)
    if not (_ID_KEY.search(key) and _TOKEN.fullmatch(value)) or _OWN_KEY.search(key.lower()):
        return False
    named = re.sub(r"_?ids?$", "", key.lower())
    return not ("create" in tool.acts and (not named or named in tool.words))


def is_grounded(value: str, activity: Activity, step: int) -> bool:
    """Whether the agent was shown it, or may have been: a limit of ours never accuses."""
    needle = value.lower().lstrip("#")
    if activity.shown(needle, step):
        return True
    spaced = " ".join(needle[at : at + 4] for at in range(0, len(needle), 4))
    # A prefix added to a number that was shown is a respelling: "W123456" for "123456".
    number = re.sub(r"^[a-z]{1,4}[-_]?(?=\d{4,}$)", "", needle)
    if any(activity.shown(text, step) for text in (spaced, number)):
        return True
    return not activity.affords(activity.size // 100) or _is_respelled(value, activity, step)


def _is_respelled(value: str, activity: Activity, step: int) -> bool:
    """Whether it was given in a tool's description, in another spelling, or in a list or range."""
    steps = (at.text for at in activity.trace.steps[:step] if at.role != "assistant")
    text = unquote("\n".join([activity.trace.tools_text(), *steps])).lower()
    needle = value.lower().lstrip("#")
    if "@" in needle:
        return needle in re.sub(r" \W?dot\W? ", ".", re.sub(r" \W?at\W? ", "@", text))
    if needle in text or (
        len(needle) > 4 and needle.replace("-", "") in re.sub(r"[ ,-]", "", text)
    ):
        return True
    serial = _SERIAL.fullmatch(needle)
    if serial is None:
        return False
    prefix, number = re.escape(serial[1]), int(serial[2])
    if serial[2].startswith("00") and re.search(rf"[a-z] #?{number}\b", text):
        return True
    listed = rf"\b{prefix}\d+(?:(?:,|,? and|,? or| ?[&/]) ?-?\d{{1,12}}){{1,50}}"
    if any(serial[2] in re.findall(r"\d+", run) for run in re.findall(listed, text)):
        return True
    ranges = re.findall(rf"\b{prefix}(\d{{1,12}}){_THROUGH}(?:{prefix})?(\d{{1,12}})\b", text)
    return any(len(a) == len(serial[2]) == len(b) and int(a) < number < int(b) for a, b in ranges)
