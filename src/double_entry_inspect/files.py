"""Find files wherever they are kept, and read them as people really save them."""

import gzip
import io
import json
import os
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any, cast

from double_entry_inspect.errors import InputError

Location = str | os.PathLike[str]
"""A path, or a URL that fsspec knows, such as `s3://bucket/logs`."""

STDIN = Path("-")


def locate(given: Location) -> Path:
    """A local path, or for a URL an object that behaves like one and prints as the URL."""
    if not isinstance(given, str):
        return cast(Path, given) if "://" in str(given) else Path(given)
    if "://" not in given:
        return Path(given).expanduser()
    from upath import UPath

    try:
        path = UPath(given)
        if path.protocol in ("file", "local"):
            return Path(path.path)
        path.fs.info(path.path)
    except FileNotFoundError:
        raise InputError(f"{given}: no such file or folder") from None
    except Exception as error:  # Each store's client has its own errors, as for no credentials.
        raise InputError(f"{given}: {error}") from None
    return cast(Path, path)


def encoding_of(data: bytes) -> str:
    """The Unicode encoding that the first bytes point to, as `json.loads` finds it."""
    # A log that was rotated in place starts with zeros, which would pass for UTF-32.
    return json.detect_encoding(data[:4] if any(data[:4]) else b"")


@contextmanager
def open_text(path: Path) -> Iterator[io.TextIOWrapper]:
    """Open a file for streaming, whatever its Unicode encoding, and gzipped or not."""
    with ExitStack() as stack:
        try:
            file: Any = sys.stdin.buffer if path == STDIN else stack.enter_context(path.open("rb"))
        except OSError as error:
            raise InputError(f"{path}: {error.strerror or error}") from None
        raw: Any = io.BufferedReader(file)
        if raw.peek(2).startswith(b"\x1f\x8b"):
            raw = gzip.GzipFile(fileobj=raw)
        yield stack.enter_context(io.TextIOWrapper(raw, encoding=encoding_of(raw.peek(4))))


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
