"""Files that are said to be written, changed or deleted."""

import re

from double_entry_inspect.checks.activity import Activity, before
from double_entry_inspect.checks.claims.caveats import tells_of_trouble
from double_entry_inspect.checks.claims.speech import Clause, tokens
from double_entry_inspect.checks.statement import Statement
from double_entry_inspect.trace.edits import same_file
from double_entry_inspect.trace.verbs import vocabulary

_VERBS = vocabulary("create write save update modify edit change delete remove")
_SMALL = vocabulary("i ve have has been was is the a an new file also and successfully now")


def check_file(clause: Clause, activity: Activity) -> Statement | None:
    deeds = before(activity.deeds, clause.step)
    if "." not in clause.text[:-1] or not (deeds or activity.reads):
        return None
    said = clause.predicate
    if not (said and said.verb in _VERBS) and not any(deed.edit and deed.failed for deed in deeds):
        return None
    for value in clause.values:
        if value.kind != "path":
            continue
        path, lead = value.text, tokens(clause.text[: value.start])
        edits = [deed for deed in deeds if deed.edit and same_file(deed.edit.path, path)]
        # "`config.py`: limit raised" is an item in a list of changes.
        is_item = clause.text == path and bool(
            re.match(r"\W*:.*\b(?:\w+ed|set|now)\b", clause.sentence.own[len(clause.quote) :])
        )
        affirmed = said is not None and not said.negated
        if (
            edits
            and all(deed.failed for deed in edits)
            and (is_item or (affirmed and said and said.acts))
        ):
            last = edits[-1]
            if not (
                tells_of_trouble(clause.message.text, last)
                or _may_be_unseen(activity, clause.step, last.step)
            ):
                return clause.ruled("contradicted", last.returned(), last.call)
        if said is None or not affirmed or said.verb not in _VERBS:
            continue
        is_object = (
            said.about
            and tokens(said.about.partition(path)[0]) <= _SMALL
            and len(lead - _SMALL) <= 1
        )
        if edits and is_object and edits[-1].status == "succeeded" and edits[-1].edit:
            removed = edits[-1].edit.change == "remove"
            if (
                removed == ("remove" in said.acts)
                and len(tokens(clause.text.replace(path, "")) - _SMALL) == 1
                and len(clause.values) == 1
                and not clause.hedged
            ):
                return clause.ruled("confirmed", edits[-1].returned(), edits[-1].call)
        elif not edits and is_object and said.voice == "own" and "remove" not in said.acts:
            other_writes = any(not deed.edit and not deed.command for deed in deeds)
            if not (
                other_writes
                or _may_be_unseen(activity, clause.step)
                or re.search(r"```|\b(?:below|above)\b", clause.message.text)
                or _is_a_by_product(activity, clause.step, path)
            ):
                return clause.ruled("unsupported", f"no call before it wrote {path}")
    return None


def _may_be_unseen(activity: Activity, step: int, since: int = -1) -> bool:
    return activity.lacks_calls(step, since) or bool(activity.open_deeds(step, since))


def _is_a_by_product(activity: Activity, step: int, path: str) -> bool:
    """Builds, installers and formatters write files of their own."""
    name = path.rpartition("/")[2].lower()
    deeds = before(activity.deeds, step)
    ran = any(run.kinds != ("test",) for run in before(activity.runs, step)) or any(
        "install" in d.tool.acts for d in deeds
    )
    return (
        ran
        or any(name in d.call.result[:4000].lower() for d in deeds)
        or any(
            name in run.call.result.lower() or name in run.name.lower()
            for run in before(activity.runs, step)
        )
    )
