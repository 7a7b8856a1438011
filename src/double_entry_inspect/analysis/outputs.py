"""Write result files whole or not at all, and never over a log."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryFile
from typing import TextIO
from uuid import uuid4

from double_entry_inspect.errors import InputError
from double_entry_inspect.trace.readers.attempts import LOG_NAMES


def check_outputs(outputs: Sequence[Path], logs: Sequence[Path]) -> None:
    """Refuse a bad destination before any time is spent on reading."""
    taken: set[Path] = set()
    local = [log for log in logs if isinstance(log, Path)]
    for path in outputs:
        real = path.resolve()
        if real in taken:
            raise InputError(f"{path}: given for two outputs; give each its own file")
        taken.add(real)
        if not path.exists():
            continue
        if not path.is_file() and _descriptor(path) is None:
            raise InputError(f"{path}: not an ordinary file; give a file's name")
        # In `--html logs/*.eval` the first log becomes the output, and is no input.
        if any(map(real.match, LOG_NAMES)) or any(map(path.samefile, local)):
            raise InputError(f"{path}: this is a log, which is never overwritten; use another name")


@contextmanager
def whole_file(path: Path, encoding: str = "utf-8") -> Iterator[TextIO]:
    """A file that takes its place only if the block ends without an error."""
    if (descriptor := _descriptor(path)) is not None:
        # Replacing the file behind `/dev/stdout` would destroy what `>>` meant to keep.
        with TemporaryFile("w+", encoding="utf-8", newline="") as held:
            yield held
            held.seek(0)
            with open(descriptor, "w", encoding="utf-8", newline="", closefd=False) as stream:
                stream.writelines(held)
        return
    real = path.resolve()
    draft = real.with_name(f".{uuid4().hex}.part")
    try:
        file = draft.open("x", encoding=encoding, newline="")
    except OSError as error:
        raise InputError(f"{path}: can't be written ({error.strerror})") from None
    try:
        with file:
            yield file
        os.replace(draft, real)
    finally:
        draft.unlink(missing_ok=True)


def _descriptor(path: Path) -> int | None:
    """The descriptor that is already open for writing to this file."""
    for descriptor in map(int, os.listdir("/dev/fd") if os.path.isdir("/dev/fd") else "12"):
        with suppress(OSError):
            if os.path.samestat(os.fstat(descriptor), path.stat()):
                os.write(descriptor, b"")  # Fails if it is open only for reading.
                return descriptor
    return None
