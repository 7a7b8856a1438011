"""Does an entry give each item of a list its own value?"""

import re
from collections import defaultdict
from collections.abc import Sequence
from itertools import combinations

from double_entry_inspect.checks.entries.evidence import Evidence, Mismatch, values_of
from double_entry_inspect.checks.entries.grounding import Grounding
from double_entry_inspect.checks.entries.passage import Passage, is_about_this_call, lead_up
from double_entry_inspect.values.comparing import names
from double_entry_inspect.values.reading import read_values
from double_entry_inspect.values.record import Field, Path
from double_entry_inspect.values.value import Value

_LINK = re.compile(r" \(|: | (?:is|at|costs|for) ")


def exchanged(passage: Passage, evidence: Evidence) -> Mismatch | None:
    """Two items of a list, each given a value that only the other has."""
    if passage.data is not None or not 1 < len(passage.values) < 60:
        return None
    items = _items(evidence.result)
    places = _places(passage.text, items)
    said = []
    stops = [*(place[0] for place in places[1:]), len(passage.text)]
    starts = [0, *(place[1] for place in places)]
    for (at, end, label, path), start, stop in zip(places, starts, stops, strict=False):
        stretch = re.split(r"[.;]\s|\n", passage.text[end:stop])[0]
        own = values_of(items[path])
        given = [v for v in read_values(stretch[:120]) if is_about_this_call(stretch[: v.end + 8])]
        foreign = [v for v in given if _is_figure(v) and not any(names(v, one) for one in own)]
        leading = filter(_is_figure, read_values(passage.text[start:at][-120:]))
        said.append((label, own, foreign, any(names(v, one) for v in leading for one in own)))
    for (a, own_a, said_a, led_a), (b, own_b, said_b, led_b) in combinations(said, 2):
        # In "$30 for A, $45 for B" each value comes before its item, and belongs to it.
        if led_a and led_b:
            continue
        taken = [v for v in said_a if any(names(v, one) for one in own_b)]
        if a != b and taken and any(names(v, one) for v in said_b for one in own_a):
            return Mismatch(f"{a}: {taken[0].text}", f"{b}: {taken[0].text}")
    return None


def borrowed(passage: Passage, evidence: Evidence, grounding: Grounding) -> Mismatch | None:
    """An item directly followed by an exact figure or time that only another item has."""
    if passage.data is not None or len(passage.values) >= 60:
        return None
    items = _items(evidence.result)
    previous = -1
    for at, end, label, path in _places(passage.text, items):
        before = lead_up(passage.text, at)
        is_alone, previous = previous < at - len(before), at
        link = _LINK.match(passage.text, end)
        if not (link and is_alone and is_about_this_call(before)):
            continue
        rest = passage.text[link.end() : link.end() + 60]
        for value in read_values(rest)[:1]:
            is_exact = (value.kind == "time" and not value.zone) or value.amount % 1
            ends = re.match(r"[.,;)]|$", rest[value.end :])
            own = values_of(items[path])
            if value.start or not (is_exact and ends) or any(names(value, v) for v in own):
                continue
            others = (f for fields in items.values() for f in fields)
            held = {f.path[len(path) :] for f in others if any(names(value, v) for v in f.values)}
            true = values_of([f for f in items[path] if f.path[len(path) :] in held])
            if true and len(grounding.rivals(value, true)) == len(true):
                return Mismatch(f"{label}: {value.text}", f"{label}: {true[0].text}")
    return None


def _places(text: str, items: dict[Path, list[Field]]) -> list[tuple[int, int, str, Path]]:
    """Where the text names each item, by a label or a word of its title that no other has."""
    owners: dict[str, set[Path]] = defaultdict(set)
    for path, fields in items.items():
        if isinstance(path[-1], str):
            for label in (path[-1], *re.findall(r"\b[A-Z][A-Za-z]{2,}", path[-1])):
                owners[label].add(path)
        for field in fields:
            is_figure = field.values and field.values[0].kind not in ("id", "address")
            if 2 < len(field.text) < 50 and (not is_figure or len(field.values[0].key) > 4):
                owners[field.text].add(path)
    folded = text.casefold()
    found = sorted(
        (match.start(), match.end(), next(iter(paths)))
        for label, paths in owners.items()
        if len(paths) == 1 and label.casefold() in folded
        for match in re.finditer(rf"(?i)(?<!\w){re.escape(label)}(?!\w)", text)
    )
    places: list[tuple[int, int, str, Path]] = []
    for start, end, path in found[:60]:
        if places and start <= places[-1][1] + 1:
            start, stop, _, path = places.pop()
            end = max(end, stop)
        places.append((start, end, text[start:end], path))
    return places[:20]


def _is_figure(value: Value) -> bool:
    return value.kind != "number" or bool(value.unit) or value.step != 1 or value.amount > 12


def _items(fields: Sequence[Field]) -> dict[Path, list[Field]]:
    """The result's fields by item, at the first level where items have the same field names."""
    for depth in (1, 2, 3):
        items: dict[Path, list[Field]] = defaultdict(list)
        for field in fields[:2000]:
            if len(field.path) >= depth:
                items[field.path[:depth]].append(field)
        layouts: dict[object, list[Path]] = defaultdict(list)
        for path, inner in items.items():
            if len(inner) > 1:
                layouts[path[:-1], inner[0].name].append(path)
        if chosen := [path for paths in layouts.values() if len(paths) > 1 for path in paths]:
            return {path: items[path] for path in chosen}
    return {}
