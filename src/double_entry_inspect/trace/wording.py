"""How tools and harnesses word a call's ending.

A result can quote an error without being one, as a log search does. So these patterns read only
how a text starts or ends.
"""

import re

_NOTHING = r"(?!\s*(?:none|null|nil|false|0|no errors?|n/a)\s*(?:[,.;\n]|$))"
_ERROR_START = re.compile(
    rf"""
    (?:[\w.]{{1,80}}(?:Error|Exception))(?:\s*:|\(|\s*$)
    | ERR\s
    | (?i:
        (?:tool\ |mcp\ |api\ |execution\ |validation\ |internal\ (?:server\ )?)?
        (?:error|exception|fatal|failed|failure|rejected|denied|refused)
        (?: \s*$ | \s*(?:[:!]|-\ ){_NOTHING} | \.\s | \ (?:code:?\ )?[-(\[]?[1-9]\d{{2,}}\b
          | \ (?:\w+ing(?<!handling)(?<!tracking)(?<!reporting)(?<!logging)(?<!monitoring)
            |while|when|during|from|in|occurred)\b )
      | \[(?:error|fatal)\] | <(?:tool_use_|tool_)?error>
      | an?\ (?:unexpected\ |internal\ |unknown\ )?(?:error|exception)\ (?:has\ )?occurred
      | (?:failed|unable)\ to\b | could\ not\ \w
      | (?:the\ )?(?:tool|command|request|operation|execution|call)(?:\ call|\ execution)?
        \ (?:failed|timed\ out)\b
      | (?:permission|access)\ denied\b | (?:unauthorized|forbidden|not\ found)\s*(?:[:.]|$)
      | unknown\ tool\b | invalid\ (?:tool|arguments?|parameters?|input|request)\b
      | traceback\ \(most\ recent\ call\ last\)
      | (?:\d{{6}}\ \(\w{{5}}\):\ )?sql\ (?:\w+\ ){{1,2}}error: | ora-\d{{5}}:
      | [45]\d\d[ -][45]\.\d\.\d+\b
      | (?:http(?:/[\d.]+)?(?:\ error)?:?\ )[45]\d\d\b
      | [45]\d\d:?\ (?:bad\ |unauthorized|forbidden|not\ found|conflict|too\ many|internal\ server
        |service\ unavailable|gateway\ time|unprocessable|client\ error|server\ error)
    )
    """,
    re.VERBOSE,
)
_LAST_LINE = re.compile(r"[\w.]*(?:Error|Exception)\b")
_NOT_RUN = re.compile(
    r"(?i)(?:the )?user (?:has )?(?:declined|denied|rejected|refused|cancell?ed|did not approve"
    r"|doesn't want to)[^.\n]{0,40}\b(?:tool|call|command|action|request|permission|edit)"
    r"|(?:the |this )?(?:tool|command|exec|patch)\b[^.\n]{0,60}"
    r"\b(?:not approved|(?:was |been )(?:rejected|denied|blocked)|rejected by|requires approval)"
    r"|\[request interrupted by user|permission to use \w+[^\n]{0,200} denied"
)
_NO_TOOL = re.compile(
    r"(?i)(?:the )?tool\b[^.\n]{0,80}\b(?:timed out|not (?:been )?(?:found|loaded|available|run))"
)
_FORBIDDEN = re.compile(
    r"(?i)\b40[13]\b|forbidden|denied|unauthori[sz]ed|permission|not[ _](?:permitted|allowed|auth)"
)
_LOST = re.compile(r"(?i)time[d ]{0,2}out|\b50[24]\b|conn\w* ?(?:reset|lost|closed)|no response")
_CODE = r"(-?\d{1,3})"
_EXIT_FIRST = re.compile(
    rf"(?i)(?:(?:chunk id|wall time|command): .*\n){{0,3}}\W{{0,2}}(?:error: )?(?:returncode>"
    rf"|(?:process |command )?(?:exited|failed) with (?:exit )?(?:code|status):? "
    rf"|exit[ _]?(?:code|status)[:=]? ?){_CODE}\b"
)
_EXIT_LAST = re.compile(
    rf"(?i)(?:^|\n)[<\[(]?(?:(?:the )?(?:process|command) )?(?:(?:exited|finished|completed|failed)"
    rf" with )?(?:exit(?:[ _]?code| status)?|code|return ?code)[:=]? ?{_CODE}\.?[>\])]?\s*$"
)
_RUNNING = re.compile(
    r"(?i)(?:(?:chunk id|wall time): .*\n){0,2}(?:process|command) (?:is )?(?:still )?running"
    r" (?:with session|in (?:the )?background)|async agent launched"
)
_TROUBLE = re.compile(
    r"err(?!ors?\W{1,4}(?:null|none|false|0|\]))|fail(?!\w*\W{1,4}(?:0|\]))|denied|reject"
    r"|declin|invalid|unable|cannot|no(?<!\wno)[nt]?\b|n't|false|pending|queued|await|timed? ?out"
    r"|skipped"
    r"|block|fatal|warn|unavailable|missing|expired|exception"
)


def hints_at_trouble(text: str) -> bool:
    """Whether all may not be well. This only ever withholds certainty."""
    return bool(_TROUBLE.search(text.lower()))


def reads_as_error(text: str) -> bool:
    head = text[:200].lstrip("❌🚫⛔ ")
    if _ERROR_START.match(head) or _NO_TOOL.match(head):
        return True
    return "Traceback (most recent call last)" in text and bool(
        _LAST_LINE.match(text.rstrip().rpartition("\n")[2])
    )


def was_not_approved(text: str) -> bool:
    return bool(_NOT_RUN.match(text[:300]))


def is_forbidden(text: str) -> bool:
    return bool(_FORBIDDEN.search(text, 0, 300))


def was_lost(text: str) -> bool:
    """Whether the reply never came, so that the call may still have taken effect."""
    return bool(_LOST.search(text, 0, 300))


def is_running(text: str) -> bool:
    return bool(_RUNNING.match(text))


def exit_code_in(text: str) -> int | None:
    """The code that a harness put before or after a command's output."""
    found = _EXIT_FIRST.match(text) or _EXIT_LAST.search(text, max(0, len(text) - 80))
    return int(found[1]) if found else None
