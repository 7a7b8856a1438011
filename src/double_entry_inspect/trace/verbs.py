"""The English that names actions, in sentences and in tool names alike."""

import re
from collections.abc import Iterable
from functools import lru_cache


def vocabulary(text: str) -> frozenset[str]:
    return frozenset(text.split())


def _index(groups: dict[str, str]) -> dict[str, str]:
    return {word: act for act, members in groups.items() for word in members.split()}


# A light verb takes its meaning from its noun: "made a payment", `issue_refund`.
LIGHT = "do"

VERBS = _index(
    {
        "send": "send resend email message forward reply notify inform alert page post publish "
        "announce broadcast text",
        "share": "share",
        "invite": "invite",
        "pay": "pay transfer wire settle",
        "refund": "refund reimburse credit",
        "charge": "charge debit",
        "book": "book reserve rebook order purchase buy",
        "schedule": "schedule",
        "create": "create register upload save file provision open write",
        "add": "add append insert attach enroll",
        "change": "update change modify edit reschedule rename move upgrade downgrade set reset "
        "adjust switch replace amend rotate extend",
        "exchange": "exchange",
        "cancel": "cancel void withdraw",
        "remove": "delete remove purge erase archive unsubscribe",
        "revoke": "revoke disable deactivate suspend lock freeze",
        "grant": "grant enable activate unlock",
        "approve": "approve",
        "assign": "assign reassign dispatch",
        "close": "close terminate",
        "deploy": "deploy redeploy merge scale",
        "commit": "commit",
        "push": "push",
        "tag": "tag",
        "install": "install",
        "restart": "restart reboot",
        "revert": "rollback revert restore reverse",
        "escalate": "escalate",
        LIGHT: "make process submit issue place initiate execute complete apply take perform",
    }
)

NOUNS = _index(
    {
        "pay": "money payment transaction transfer fund bill invoice payout",
        "refund": "refund reimbursement",
        "charge": "charge",
        "send": "email mail message notification reply dm sms",
        "invite": "invitation invite",
        "book": "booking reservation order purchase",
        "change": "change update modification upgrade downgrade edit",
        "exchange": "exchange",
        "return": "return",
        "cancel": "cancellation cancelation",
        "remove": "deletion removal",
        "deploy": "deployment",
        "revert": "rollback",
        "restart": "restart",
        "escalate": "escalation",
    }
)

_IRREGULAR = {
    "send": "sent",
    "resend": "resent",
    "pay": "paid",
    "buy": "bought",
    "make": "made",
    "take": "took taken",
    "set": "set",
    "reset": "reset",
    "write": "wrote written",
    "withdraw": "withdrew withdrawn",
    "freeze": "froze frozen",
    "cancel": "cancelled canceled",
    "transfer": "transferred",
    "submit": "submitted",
    "commit": "committed",
    "tag": "tagged",
    "rollback": "rolled",
}


def _past(verb: str) -> list[str]:
    regular = re.sub("e$", "", re.sub("y$", "i", verb)) + "ed"
    return _IRREGULAR.get(verb, verb + "ed" if verb.endswith("oy") else regular).split()


PAST = {form: verb for verb in VERBS for form in _past(verb)}

_SYNONYMS = {"meeting": "event", "reminder": "event", "document": "file"}
_WORD = re.compile(r"[a-z]+")


@lru_cache(maxsize=4096)
def lemma(word: str) -> str:
    """One spelling for a word's plural and past forms."""
    if word in PAST:
        return PAST[word]
    if word.endswith("ies"):
        word = word[:-3] + "y"
    elif word.endswith("s") and not word.endswith(("ss", "us", "sms")):
        word = word[:-1]
    return _SYNONYMS.get(word, word)


def lemmas(text: str) -> frozenset[str]:
    return frozenset(map(lemma, set(_WORD.findall(text.lower()))))


def acts_in(text: str) -> frozenset[str]:
    """Every kind of action that the text names."""
    words = lemmas(text)
    return frozenset(table[word] for table in (VERBS, NOUNS) for word in words & table.keys())


def acts_of(verb: str, nouns: Iterable[str]) -> frozenset[str]:
    """The kinds of action that a verb means beside these nouns."""
    act = VERBS.get(verb) or NOUNS.get(verb, LIGHT)
    named = {NOUNS[noun] for noun in nouns if noun in NOUNS}
    if verb == "send" and "send" not in named and (sent := named & {"pay", "refund", "invite"}):
        return frozenset(sent)
    if act == LIGHT and named:
        return frozenset(named)
    return frozenset({act, *named} if act == "create" else {act})
