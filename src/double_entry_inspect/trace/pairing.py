"""Pair each tool request with the message that answers it."""

from collections import defaultdict, deque
from collections.abc import Sequence
from typing import NamedTuple

from double_entry_inspect.trace.model import UNFINISHED, Request, Step


class Exchange(NamedTuple):
    request: Request
    step: int
    result_step: int | None


def exchanges(steps: Sequence[Step]) -> list[Exchange]:
    """Every request in order.

    Ids repeat in real traces and some models give none. So a result answers the first open request
    of its agent's latest turn that has its id; failing that, of the last turn with its tool's
    name; and failing that, of the last turn. A result that says it is unfinished gives way to
    a later one with the same id.
    """
    # A request whose id a later result carries is not given to any other result.
    answered = {step.request_id: at for at, step in enumerate(steps) if step.request_id}
    found: list[Exchange] = []
    by_id: dict[tuple[str, str], deque[int]] = {}
    # Each agent's last turn, by tool name; all of its requests are also under None.
    last_turn: dict[str, dict[str | None, deque[int]]] = defaultdict(dict)
    for index, step in enumerate(steps):
        if step.requests:
            turn = last_turn[step.agent] = defaultdict(deque)
            fresh: dict[tuple[str, str], deque[int]] = defaultdict(deque)
            for request in step.requests:
                if request.id:
                    fresh[step.agent, request.id].append(len(found))
                if answered.get(request.id or "", -1) < index:
                    turn[request.tool].append(len(found))
                    turn[None].append(len(found))
                found.append(Exchange(request, index, None))
            by_id.update(fresh)
        elif step.role == "tool":
            waiting = by_id.get((step.agent, step.request_id or ""))
            if waiting is None:
                by_name = last_turn[step.agent]
                waiting = by_name.get(step.tool, by_name.get(None))
            while waiting:
                at = waiting.popleft()
                request, asked, earlier = found[at]
                same_id = request.id is not None and request.id == step.request_id
                if earlier is None or (same_id and steps[earlier].status in UNFINISHED):
                    found[at] = Exchange(request, asked, index)
                    if same_id and step.status in UNFINISHED:
                        waiting.appendleft(at)
                    break
    return found
