"""Read text files as people really save them."""

import io
import json
from pathlib import Path
from typing import TextIO

from double_entry_inspect.errors import InputError


def encoding_of(data: bytes) -> str:
    """The Unicode encoding that the first bytes point to, as `json.loads` finds it."""
    # A log that was rotated in place starts with zeros, which would pass for UTF-32.
    return json.detect_encoding(data[:4] if any(data[:4]) else b"")


def open_text(path: Path) -> TextIO:
    """Open a file for streaming, whatever its Unicode encoding and line endings."""
    try:
        raw = path.open("rb")
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    return io.TextIOWrapper(raw, encoding=encoding_of(raw.peek(4)))


def read_bytes(path: Path, max_bytes: int) -> bytes:
    """A whole file. One over the limit is refused before it is read."""
    try:
        with path.open("rb") as file:
            too_big = path.stat().st_size > max_bytes
            data = b"" if too_big else file.read(max_bytes + 1)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    if too_big or len(data) > max_bytes:
        raise InputError(f"{path}: larger than the limit of {max_bytes >> 20} MiB; split it")
    return data


def read_text(path: Path, max_bytes: int) -> str:
    """A whole file with plain newlines."""
    data = read_bytes(path, max_bytes)
    try:
        text = data.decode(encoding_of(data))
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise InputError(f"{path}:{line}: not UTF-8 or UTF-16 text; save it as UTF-8") from None
    return text.replace("\r\n", "\n").replace("\r", "\n")
