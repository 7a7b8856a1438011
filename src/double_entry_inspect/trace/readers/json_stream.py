"""Read the values in a JSON file one by one, in flat memory, and carry on past broken ones.

One reader serves a document, JSON Lines and documents printed end to end. It is built on the
standard decoder, because traces hold NaN and 128-bit integers, which ijson's fast backend rejects.
"""

import json
import re
from collections.abc import Callable, Iterator, Mapping
from typing import Any, NamedTuple, TextIO

from double_entry_inspect.trace.readers import limits

CHUNK = 1 << 19

_DECODE = json.JSONDecoder().raw_decode
_SPACE = re.compile(r"[\s\ufeff]*")
# Bytes that could not be decoded, as the "surrogateescape" handler leaves them.
_UNDECODED = re.compile("[\udc80-\udcff]")

Opens = Callable[[str | None, Mapping[str, Any], Any], bool]
"""Whether an array is a collection of records, given its key, what came before, and an item."""


class JsonItem(NamedTuple):
    line: int
    value: Any
    size: int
    item: int | None = None
    """The position, from 1, in the array that was read piece by piece."""


class Broken(NamedTuple):
    line: int
    message: str
    item: int | None = None


class _Unreadable(Exception):
    def __init__(self, message: str, at_end: bool = False) -> None:
        super().__init__(message)
        self.at_end = at_end


def json_values(file: TextIO, opens: Opens) -> Iterator[JsonItem | Broken]:
    """Each top-level value, or each item where the value is a collection too large for one read.

    An item of a collection inside an object comes as that object with a collection of one.
    """
    cursor = _Cursor(file)
    while opening := cursor.peek():
        line = cursor.mark()
        try:
            try:
                whole = JsonItem(line, *cursor.value(grow=False))
            except _Unreadable:
                if opening == "{":
                    yield from _object(cursor, opens, line)
                elif opening == "[" and _starts_collection(cursor, opens, None, {}):
                    yield from _items(cursor)
                else:
                    yield JsonItem(line, *cursor.value())
            else:
                yield whole
        except _Unreadable as error:
            yield Broken(line, str(error))
            cursor.skip_to_line(r"[{\[]")
        if cursor.peek() == ",":
            cursor.at += 1


def _object(cursor: "_Cursor", opens: Opens, line: int) -> Iterator[JsonItem | Broken]:
    members: dict[str, Any] = {}
    streamed = False
    cursor.expect("{")
    while cursor.peek() != "}":
        if cursor.peek() != '"':
            raise cursor.failure("expecting a property name", cursor.at)
        key, _ = cursor.value()
        cursor.expect(":")
        if cursor.peek() == "[" and _starts_collection(cursor, opens, key, members):
            streamed, cursor.gave_up = True, False
            for item in _items(cursor):
                if isinstance(item, JsonItem):
                    item = item._replace(value={**members, key: [item.value]})
                yield item
            if cursor.gave_up:
                return
        else:
            members[key], _ = cursor.value()
        if cursor.peek() != "}":
            cursor.expect(",")
    cursor.at += 1
    if not streamed:
        yield JsonItem(line, members, cursor.at - cursor.start)


def _starts_collection(
    cursor: "_Cursor", opens: Opens, key: str | None, members: Mapping[str, Any]
) -> bool:
    offset = cursor.at - cursor.start
    cursor.at += 1
    try:
        return cursor.peek() != "]" and opens(key, members, cursor.value()[0])
    except _Unreadable:
        # The first record of a collection can be the broken one.
        return cursor.indent() is not None and opens(key, members, None)
    finally:
        cursor.at = cursor.start + offset


def _items(cursor: "_Cursor") -> Iterator[JsonItem | Broken]:
    cursor.expect("[")
    number = 0
    while (opening := cursor.peek()) != "]":
        number += 1
        line, indent = cursor.mark(), cursor.indent()
        try:
            yield JsonItem(line, *cursor.value(), item=number)
        except _Unreadable as error:
            # Where records start their own lines, the next one has the same indentation.
            again = indent is not None and opening in ("{", "[") and not error.at_end
            if again and cursor.skip_to_line(f"{indent}\\{opening}"):
                yield Broken(line, str(error), number)
                continue
            cursor.skip_to_line(r"[{\[]")
            cursor.gave_up = True
            rest = "" if error.at_end else "; nothing after it in this array was read"
            yield Broken(line, f"{error}{rest}", number)
            return
        if cursor.peek() == ",":
            cursor.at += 1
    cursor.at += 1


class _Cursor:
    """A window on the file, which always holds the record that starts at `start`."""

    def __init__(self, file: TextIO) -> None:
        self.file = file
        self.text = ""
        self.start = self.at = 0
        self.line = 1
        """The line number of `start`."""
        self.ended = self.gave_up = self.undecoded = False

    def fill(self, wanted: int = 0) -> bool:
        more = "" if self.ended else self.file.read(max(wanted, CHUNK))
        if not more:
            self.ended = True
            return False
        if not more.isascii() and not self.undecoded:
            try:
                more.encode()
            except UnicodeEncodeError:
                self.undecoded = True
        # A little is kept before the record, to see how it is indented.
        cut = max(self.start - 80, 0)
        self.text = self.text[cut:] + more
        self.start -= cut
        self.at -= cut
        return True

    def peek(self) -> str:
        """The next character that is not a space, or nothing at the end of the file."""
        while True:
            space = _SPACE.match(self.text, self.at)
            self.at = space.end() if space else self.at
            if self.at < len(self.text):
                return self.text[self.at]
            if self.at - self.start > limits.MAX_RECORD_CHARS:
                self.mark()
            if not self.fill():
                return ""

    def mark(self) -> int:
        """Start a record here, and give its line."""
        self.line += self.text.count("\n", self.start, self.at)
        self.start = self.at
        return self.line

    def indent(self) -> str | None:
        """The spaces before this point, if it is the first thing on its line."""
        before = self.text[max(self.at - 80, 0) : self.at]
        _, newline, lead = before.rpartition("\n")
        return lead if newline and not lead.strip(" \t") else None

    def expect(self, character: str) -> None:
        if self.peek() != character:
            raise self.failure(f"expecting {character!r}", self.at)
        self.at += 1

    def value(self, grow: bool = True) -> tuple[Any, int]:
        """The next value and its length."""
        self.peek()
        if len(self.text) - self.at < CHUNK // 4:
            self.fill()
        while True:
            try:
                value, end = _DECODE(self.text, self.at)
                break
            except json.JSONDecodeError as error:
                open_string = error.msg.startswith("Unterminated")
                at = len(self.text) if open_string else error.pos
                held = len(self.text) - self.start
                # The decoder reports a word or an escape that was cut in two at its start.
                if not grow or at < len(self.text) - 12:
                    raise self.failure(error.msg.removesuffix(" at").lower(), at) from None
                if held > limits.MAX_RECORD_CHARS:
                    raise _Unreadable(limits.TOO_LARGE) from None
                if not self.fill(min(held * 3, limits.MAX_RECORD_CHARS - held + 1)):
                    raise self.failure(error.msg.lower(), at) from None
            except RecursionError:
                raise _Unreadable(limits.TOO_DEEP) from None
            except ValueError:
                raise _Unreadable("holds a number with too many digits") from None
        if end - self.start > limits.MAX_RECORD_CHARS:
            raise _Unreadable(limits.TOO_LARGE)
        if self.undecoded and _UNDECODED.search(self.text, self.at, end):
            raise _Unreadable("not UTF-8 or UTF-16 text; save it as UTF-8")
        size, self.at = end - self.at, end
        return value, size

    def failure(self, cause: str, at: int) -> _Unreadable:
        if self.ended and at >= len(self.text.rstrip()):
            return _Unreadable("the file ends in the middle of a record; it was cut short", True)
        line = self.line + self.text.count("\n", self.start, at)
        where = "" if line == self.line else f" on line {line}"
        return _Unreadable(f"not valid JSON: {cause}{where}")

    def skip_to_line(self, beginning: str) -> bool:
        """Move to the first line after the record's start that begins so, or to the end."""
        pattern = re.compile(f"\n(?={beginning})")
        self.at = self.start
        while not (match := pattern.search(self.text, self.at)):
            self.at = max(len(self.text) - 80, self.at)
            self.mark()
            if not self.fill():
                self.at = len(self.text)
                return False
        self.at = match.end()
        return True
