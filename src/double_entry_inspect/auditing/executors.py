"""Places to run work: this process, a pool of processes, a Dask cluster, or an event loop."""

import asyncio
import os
import pickle
import signal
import sys
from collections import deque
from collections.abc import Awaitable, Callable, Iterable, Iterator
from concurrent.futures import CancelledError, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import suppress
from glob import glob
from multiprocessing import get_context
from multiprocessing.connection import Connection, wait
from threading import Thread
from typing import Any, Protocol, TypeVar

from double_entry_inspect.errors import InputError

Item = TypeVar("Item")
Answer = TypeVar("Answer", covariant=True)

_AHEAD_PER_WORKER = 4
_CLUSTER_WAIT_SECONDS = 30


class Pending(Protocol[Answer]):
    def result(self) -> Answer: ...


def in_order(
    submit: Callable[[Item], Pending[Answer]], items: Iterable[Item], ahead: Callable[[], int]
) -> Iterator[Answer]:
    """The answers in the items' order, with at most `ahead()` items in flight."""
    pending: deque[Pending[Answer]] = deque()
    for item in items:
        pending.append(submit(item))
        while len(pending) >= ahead():
            yield pending.popleft().result()
    while pending:
        yield pending.popleft().result()


def on_processes(
    work: Callable[[Item], Answer], items: Iterable[Item], jobs: int
) -> Iterator[Answer]:
    context = get_context("fork" if _can_fork() else "spawn")
    watched, lifeline = context.Pipe(duplex=False)
    pool = ProcessPoolExecutor(jobs, context, _start_worker, (watched, lifeline))
    try:
        yield from in_order(
            lambda item: pool.submit(work, item), items, lambda: jobs * _AHEAD_PER_WORKER
        )
    except BrokenProcessPool:
        raise ChildProcessError(
            "a worker process died, so the results are incomplete. If memory ran out, use fewer "
            'jobs. In a script, call audit() under `if __name__ == "__main__":`'
        ) from None
    finally:
        # A second Ctrl-C interrupts the wait for the workers. Closing the pipe ends them anyway.
        already_leaving = [KeyboardInterrupt] if sys.exception() else []
        with watched, lifeline, suppress(*already_leaving):
            pool.shutdown(cancel_futures=True)


def _can_fork() -> bool:
    """A fork spares each worker the imports, but is safe only with no other thread, even in C."""
    return sys.platform == "linux" and len(glob("/proc/self/task/*")) == 1


def _start_worker(watched: Connection, lifeline: Connection) -> None:
    """Leave Ctrl-C to the parent, and exit when it closes its end of the pipe or dies."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    lifeline.close()

    def watch() -> None:
        wait([watched])
        os._exit(1)

    Thread(target=watch, daemon=True).start()


def on_cluster(
    work: Callable[[Item], Answer], items: Iterable[Item], address: str
) -> Iterator[Answer]:
    """Dask runs a lost worker's tasks again elsewhere."""
    try:
        from distributed import Client, KilledWorker
    except ImportError:
        raise InputError(
            "a scheduler needs Dask: pip install 'double-entry-inspect[dask]'"
        ) from None
    try:
        client: Any = Client(address, set_as_default=False)  # type: ignore[no-untyped-call]
    except (OSError, ValueError) as error:
        raise InputError(f"can't use the Dask scheduler at {address}: {error}") from None
    with client:
        try:
            client.wait_for_workers(1, timeout=_CLUSTER_WAIT_SECONDS)
        except TimeoutError:
            raise InputError(f"the Dask scheduler at {address} has no workers") from None

        def submit(item: Item) -> Any:
            # As bytes, because Dask searches every container that it is given for tasks.
            return client.submit(_run_pickled, pickle.dumps((work, item)), pure=False)

        def ahead() -> int:
            return max(sum(client.nthreads().values()), 1) * _AHEAD_PER_WORKER

        try:
            yield from in_order(submit, items, ahead)
        except (KilledWorker, CancelledError) as error:
            message = f"the cluster lost the work, so the results are incomplete: {error}"
            raise ConnectionError(message) from None


def _run_pickled(task: bytes) -> Any:
    work, item = pickle.loads(task)  # inspect-evals-lint: ignore[IESC002] -- `submit` pickled it
    return work(item)


def on_event_loop(
    work: Callable[[Item], Awaitable[Answer]], items: Iterable[Item], ahead: int
) -> Iterator[Answer]:
    """The loop has its own thread, so this also works where one is running, as in a notebook."""
    loop = asyncio.new_event_loop()
    thread = Thread(target=loop.run_forever, daemon=True)
    thread.start()

    async def run(item: Item) -> Answer:
        return await work(item)

    async def cancel_rest() -> None:
        rest = asyncio.all_tasks() - {asyncio.current_task()}
        for task in rest:
            task.cancel()
        await asyncio.gather(*rest, return_exceptions=True)

    try:
        yield from in_order(
            lambda item: asyncio.run_coroutine_threadsafe(run(item), loop), items, lambda: ahead
        )
    finally:
        asyncio.run_coroutine_threadsafe(cancel_rest(), loop).result()
        loop.call_soon_threadsafe(loop.stop)
        thread.join()
        loop.close()
