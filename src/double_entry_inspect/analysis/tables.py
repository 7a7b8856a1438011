"""Read named columns from a table, however it was saved: CSV, JSON, JSON Lines or Parquet."""

import csv
import io
import json
import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from double_entry_inspect.errors import InputError
from double_entry_inspect.files import encoding_of, read_bytes

MAX_BYTES = 256 << 20
# How far down the header may be, under titles and notes.
MAX_TITLE_ROWS = 50

_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_JSON_START = re.compile(r'\s*(\{\s*["}]|\[\s*[{\]])')
_NOT_SPACE = re.compile(r"[^\s\ufeff]")


@dataclass(frozen=True)
class Row:
    """A row's cells by column, and its place in words that its author would use."""

    place: str
    cells: Mapping[str, str]


def fold(text: str) -> str:
    """The text without case, spaces or punctuation."""
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", text).casefold())


def read_table(path: Path, names: Mapping[str, str]) -> Iterator[Row]:
    """The rows of a file. `names` maps each folded heading to its column; others are dropped."""
    data = read_bytes(path, MAX_BYTES)
    if data.startswith(_WORKBOOKS):
        raise InputError(f"{path}: a workbook or archive can't be read; save it as CSV UTF-8")
    if data.startswith(b"PAR1"):
        records = _parquet_records(path, data, names)
    elif _JSON_START.match(text := _decode(data)):
        records = _json_records(path, text)
    else:
        yield from _csv_rows(path, text, names)
        return
    for place, record in records:
        if not isinstance(record, dict):
            raise InputError(f"{place}: expected an object with named fields")
        values = [_cell(value) for value in record.values()]
        yield _row(place, _columns(place, list(record), names), values)


def _decode(data: bytes) -> str:
    encoding = encoding_of(data)
    try:
        return data.decode(encoding)
    except UnicodeDecodeError:
        # Excel's plain "CSV" is in the Windows code page. A Unicode file may have been cut short.
        # Detectors such as charset-normalizer misread both kinds.
        return data.decode("cp1252" if encoding == "utf-8" else encoding, errors="replace")


def _cell(value: object) -> str:
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return "" if value is None else str(value)


def _columns(place: str, headings: Sequence[str], names: Mapping[str, str]) -> dict[str, int]:
    columns: dict[str, int] = {}
    for index, heading in enumerate(headings):
        if name := names.get(fold(heading)):
            if name in columns:
                raise InputError(f"{place}: more than one '{name}' column; keep one")
            columns[name] = index
    return columns


def _row(place: str, columns: Mapping[str, int], values: Sequence[str]) -> Row:
    cells = {name: values[i].strip() if i < len(values) else "" for name, i in columns.items()}
    return Row(place, cells)


def _csv_rows(path: Path, text: str, names: Mapping[str, str]) -> Iterator[Row]:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_BYTES))
    header = _find_header(text, names)
    if header is None:
        return
    delimiter, start, titles = header
    lines = io.StringIO(text[start:], newline="")
    # Strict, so that an unclosed quote can't swallow the rows after it.
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    columns: dict[str, int] = {}
    number = titles
    try:
        for number, values in enumerate(reader, titles + 1):
            place = f"{path}, row {number}"
            # Sheets that were pasted together each bring their header.
            if not columns or _known(values, names) >= len(columns):
                columns = _columns(place, values, names)
            else:
                yield _row(place, columns, values)
    except csv.Error:
        raise InputError(
            f"{path}, row {number + 1}: a quotation mark is unclosed or out of place"
        ) from None


def _known(headings: Sequence[str], names: Mapping[str, str]) -> int:
    return sum(len(heading) < 100 and fold(heading) in names for heading in headings)


def _find_header(text: str, names: Mapping[str, str]) -> tuple[str, int, int] | None:
    """The separator, offset and index of the first line that names the most columns."""
    best, most, offset = None, 1, 0
    for index, line in enumerate(islice(io.StringIO(text, newline=""), MAX_TITLE_ROWS + 1)):
        for delimiter in ",;\t|":
            if (known := _known(line.split(delimiter), names)) > most:
                best, most = (delimiter, offset, index), known
        offset += len(line)
    return best


def _json_records(path: Path, text: str) -> Iterator[tuple[str, object]]:
    decoder = json.JSONDecoder()
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    line, counted, end = 1, 0, 0
    while start := _NOT_SPACE.search(text, end):
        line += text.count("\n", counted, start.start())
        counted = start.start()
        try:
            value, end = decoder.raw_decode(text, counted)
        except json.JSONDecodeError as error:
            raise InputError(f"{path}, line {error.lineno}: not JSON: {error.msg}") from None
        except (RecursionError, ValueError):
            raise InputError(f"{path}, line {line}: a value is too deep or too long") from None
        if isinstance(value, list):
            yield from ((f"{path}, record {n}", item) for n, item in enumerate(value, 1))
        else:
            yield f"{path}, line {line}", value


def _parquet_records(
    path: Path, data: bytes, names: Mapping[str, str]
) -> Iterator[tuple[str, object]]:
    try:
        import pyarrow
        from pyarrow import parquet
    except ImportError:
        raise InputError(f"{path}: reading Parquet needs the `parquet` extra") from None
    try:
        file = parquet.ParquetFile(pyarrow.BufferReader(data))
        wanted = [name for name in file.schema_arrow.names if fold(name) in names]
        batches = file.iter_batches(batch_size=256, columns=wanted, use_threads=False)
        records = (record for batch in batches for record in batch.to_pylist())
        yield from ((f"{path}, row {n}", record) for n, record in enumerate(records, 1))
    except (pyarrow.ArrowException, OSError) as error:
        raise InputError(f"{path}: not a readable Parquet file: {error}") from None
