import json
import pickle
import tracemalloc

import pytest

from double_entry_inspect.trace.readers import (
    Problem,
    json_stream,
    limits,
    read_traces,
    traces_of,
    work_units,
)


def record(id):
    call = {"id": "1", "function": {"name": "pay", "arguments": '{"to": "Zoë"}'}}
    messages = [
        {"role": "assistant", "content": None, "tool_calls": [call]},
        {"role": "tool", "tool_call_id": "1", "content": "paid ✓"},
    ]
    return {"id": id, "reward": 0.25, "messages": messages}


RECORDS = [record(id) for id in "abc"]
A, B, C = (json.dumps(each, ensure_ascii=False) for each in RECORDS)
LAYOUTS = {
    "lines": f"{A}\n\n{B}\n{C}",
    "array": json.dumps(RECORDS),
    "indented array": json.dumps(RECORDS, indent=2),
    "end to end": "".join(json.dumps(each, indent=1) for each in RECORDS),
    "under a key": json.dumps({"note": [1], "traces": RECORDS, "total": 3}, indent=1),
}


@pytest.fixture(params=[16, 1 << 20], ids=["streamed", "whole"])
def read(request, tmp_path, monkeypatch):
    monkeypatch.setattr(json_stream, "CHUNK", request.param)

    def read(data, name="runs.json"):
        path = tmp_path / name
        path.write_bytes(data if isinstance(data, bytes) else data.encode())
        return list(read_traces(path))

    return read


def summary(found):
    return [(f.kind, f.place) if isinstance(f, Problem) else f.id for f in found]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_layouts_and_encodings(read, layout, encoding):
    found = read(LAYOUTS[layout].replace("\n", "\r\n").encode(encoding))
    assert summary(found) == ["a", "b", "c"]
    assert found[2].calls[0].result == "paid ✓"


def test_lines_of_messages_are_one_trace_and_lines_of_lists_are_many(read):
    messages = RECORDS[0]["messages"]
    assert [len(t.steps) for t in read("\n".join(map(json.dumps, messages)))] == [2]
    assert summary(read(f"{json.dumps(messages)}\n" * 2)) == ["runs:1", "runs:2"]


@pytest.mark.parametrize(
    "bad",
    [B[:-2], B[:30], B[: B.index("[") + 1], "oops", "7", '{"x": 1}', '{"traj": 3}', "[" * 9000],
    ids=lambda text: text[-20:],
)
def test_a_broken_line_is_placed_and_the_rest_go_on(read, bad):
    assert summary(read(f"{A}\n{bad}\n{C}\n")) == ["a", ("broken", "line 2"), "c"]
    assert summary(read(f"{bad}\n{A}\n{C}\n")) == [("broken", "line 1"), "a", "c"]


def test_a_line_in_another_encoding_is_broken_alone(read):
    data = f"{A}\n".encode() + B.encode("cp1252", "replace") + f"\n{C}".encode()
    assert summary(read(data)) == ["a", ("broken", "line 2"), "c"]


def test_a_log_rotated_in_place_loses_only_its_first_line(read):
    data = bytes(64) + f"{A}\n{B}\n{C}\n".encode()
    assert summary(read(data)) == [("broken", "line 1"), "b", "c"]


def test_a_broken_item_of_an_indented_array_is_passed_over(read):
    text = LAYOUTS["indented array"].replace('"id": "b"', '"id": b')
    first, problem, last = read(text)
    assert (first.id, last.id) == ("a", "c")
    assert problem.place.endswith("item 2")


def test_a_file_cut_short_gives_what_it_has(read):
    *traces, problem = read(LAYOUTS["array"][:-60])
    assert summary(traces) == ["a", "b"]
    assert "cut short" in problem.message


def test_a_bad_message_is_named(read):
    (problem,) = read(json.dumps([*RECORDS[0]["messages"], {"role": "ghost", "content": ""}]))
    assert problem.message == "message 2: unknown role 'ghost'"


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("notes.md", f"# Notes\n{A}"),
        ("logo.png", b"\x89PNG\r\n\x1a\n\x00\xff"),
        ("empty.json", ""),
        ("none.json", "[]"),
        ("package.json", '{"name": "x", "data": [1, 2]}'),
        ("rows.jsonl", '{"question": "q"}\n' * 3),
    ],
)
def test_a_file_that_is_no_trace_is_skipped_once(read, name, data):
    assert summary(read(data, name)) == [("skipped", "")]


def test_limits(read, monkeypatch):
    deep = B[:-1] + ', "x": ' + "[" * 200 + "]" * 200 + "}"
    assert read(f"{A}\n{deep}")[1].message == limits.TOO_DEEP
    monkeypatch.setattr(limits, "MAX_RECORD_CHARS", 1000)
    first, problem, last = read(f"{A}\n{B.replace('paid', 'x' * 5000)}\n{C}")
    assert (first.id, problem.message, last.id) == ("a", limits.TOO_LARGE, "c")


def test_folders_are_read_by_name(tmp_path):
    (tmp_path / "b").mkdir()
    (tmp_path / "b" / "loop").symlink_to(tmp_path)
    for name, text in (("c.json", C), ("b/x.txt", B), ("a.json", A), (".hidden.json", A)):
        (tmp_path / name).write_text(text, encoding="utf-8")
    found = summary(read_traces(tmp_path, tmp_path / "missing.json"))
    assert found == ["a", "b", "c", ("broken", "")]


def test_only_an_eval_sets_own_indexes_are_passed_over(tmp_path):
    (tmp_path / "logs.json").write_text(A, encoding="utf-8")
    assert summary(read_traces(tmp_path)) == ["a"]
    (tmp_path / ".eval-set-id").write_text("x")
    assert summary(read_traces(tmp_path)) == []


def test_units_need_no_file(tmp_path):
    path = tmp_path / "runs.jsonl"
    path.write_text(f"{A}\n" * 200, encoding="utf-8")
    expected, units = list(read_traces(path)), pickle.dumps(list(work_units(path)))
    path.unlink()
    assert len(pickle.loads(units)) > 1
    assert [trace for unit in pickle.loads(units) for trace in traces_of(unit)] == expected


def test_memory_does_not_grow_with_an_array(tmp_path, monkeypatch):
    monkeypatch.setattr(json_stream, "CHUNK", 4096)
    path, peaks = tmp_path / "runs.json", []
    for count in (300, 3000):
        path.write_text(json.dumps([RECORDS[0]] * count))
        tracemalloc.start()
        assert sum(1 for _ in read_traces(path)) == count
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] < 2 * peaks[0]
