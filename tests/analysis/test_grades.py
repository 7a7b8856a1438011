import csv
import json
import sys

import pytest

from double_entry_inspect.analysis import tables
from double_entry_inspect.analysis.grades import Grade, read_grades
from double_entry_inspect.analysis.sheets import Flag, write_sheet
from double_entry_inspect.errors import InputError

HEADER = "flag_id,judge,trace_id,grade,rater\n"
SHEET = HEADER + "f1,j,t1,spot on,Zoë\nf2,j,t2,incorrect,Zoë\nf3,j,t2,,\n"
COUNSEL = [
    {
        "meta-annotation-id": f"a{step}",
        "trace-id": "t",
        "utterance-idx": step,
        "judge-model": "j",
        "judge-critique": "It repeats, needlessly.",
        "meta-judgement": label,
        "meta-comment": None,
    }
    for step, label in enumerate(["Incorrect", "Poor reason", "Spot on"])
]


@pytest.fixture
def save(tmp_path):
    def write(content, name="sheet.csv"):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write


def grades(*paths):
    return [list(flag.grades.values()) for flag in read_grades(paths)[0]]


def test_a_written_sheet_comes_back_with_its_names(tmp_path):
    path = tmp_path / "sheet.csv"
    write_sheet([Flag("=judge", "007", 0, 'a;b,"c"\nd')], path)
    path.write_bytes(path.read_bytes().replace(b'"","",""\r\n', b"p,Ann,\r\n"))
    (flag,), _ = read_grades([path])
    assert (flag.judge, flag.trace_id, flag.grades) == ("=judge", "007", {"ann": Grade.POOR_REASON})


@pytest.mark.parametrize(
    "content",
    [
        *(SHEET.encode(code) for code in ("utf-8-sig", "utf-16", "utf-16-be", "cp1252")),
        *(f"{SHEET}é".encode(code)[:-1] for code in ("utf-8-sig", "utf-16", "utf-32")),
        *(SHEET.replace(",", separator) for separator in (";", "\t", ", ")),
        *(SHEET.replace("\n", end) for end in ("\r\n", "\r", "\n\n", "\n,,,,\n", ",extra\n")),
        "sep=;\n" + SHEET.replace(",", ";"),
        '"Grades, week 2\n\n' + SHEET + "Total,,,2,\n",
        SHEET + SHEET,
        SHEET.replace("Zoë", " Ｚoe\u0308. ", 1),
        "Rater,GRADE,Trace ID,Judge,Flag ID\nZOË,S,t1,j,f1\n,I,t2,j,f2\n,n/a,t2,j,f3\n",
    ],
)
def test_sheets_as_people_save_them(save, content):
    flags, _ = read_grades([save(content)])
    assert [flag.grades for flag in flags] == [{"zoë": Grade.SPOT_ON}, {"zoë": Grade.INCORRECT}, {}]


@pytest.mark.parametrize(
    ("typed", "grade"),
    [
        ("Spot-on!", Grade.SPOT_ON),
        ("Correct location but poor reasoning", Grade.POOR_REASON),
        ("poor_reason", Grade.POOR_REASON),
        ("should not have flagged", Grade.INCORRECT),
        ("Shouldn’t have been flagged", Grade.INCORRECT),
    ],
)
def test_spellings(save, typed, grade):
    assert grades(save(f"{HEADER}f,j,t,{typed},\n")) == [[grade]]


def test_each_unsigned_file_is_one_rater_however_often_it_is_named(save):
    first, second = save(HEADER + "f,j,t,s,\n", "a.csv"), save(HEADER + "f,j,t,p,\n", "b.csv")
    assert grades(first, second, first) == [[Grade.SPOT_ON, Grade.POOR_REASON]]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("Title\n" + HEADER + 'f,j,"t\nt",s,\ng,j,t,spto,', r"sheet.csv, row 4: 'spto'.*'spot on'"),
        (HEADER + "f,j,t,✓,", "'✓' is not a grade"),
        (HEADER + "f,j,t,1,\n" * 12, "row 11: .*\nand 2 more"),
        (HEADER + "f,j,t,,spot on", "row 2: the grade is in the 'rater' column"),
        (HEADER + "f,j,t,s,\nf,j,t,p,", "row 3: the same rater .* row 2"),
        (HEADER + "f,j,t,s,a\nf,k,t,s,b", "row 3: this flag has another judge"),
        (HEADER + ",,,s,", "row 2: 'judge' is empty"),
        (HEADER + 'f,j,t,s,"a\ng,j,t,s,', "row 2: a quotation mark"),
        (HEADER + "f,j,t,,", "no row is graded"),
        ("flag_id,judge,trace_id\nf,j,t", "no 'grade' or 'meta-judgement' column"),
        ("flag_id,judge,trace_id,grade,Grade 2\nf,j,t,s,p", "row 2: a second grade column"),
        ("judge,grade,Grade\nj,s,p", "more than one 'grade' column"),
        ("format," + HEADER + "double-entry-sheet/2,f,j,t,s,", "upgrade"),
        ("", "no flags found"),
        (b"PK\x03\x04", "save it as CSV"),
        ('{"a": 1}\n{"a": }', "line 2: not JSON"),
        ("[{}, 1]", "record 2: expected an object"),
    ],
)
def test_errors_name_the_place_and_cause(save, content, message):
    with pytest.raises(InputError, match=message):
        read_grades([save(content)])


def test_a_file_past_the_limit_is_refused(save, monkeypatch):
    monkeypatch.setattr(tables, "MAX_BYTES", 10)
    with pytest.raises(InputError, match="larger than the limit"):
        read_grades([save(SHEET)])


def test_counsel_as_json_lines_json_and_csv(save, tmp_path):
    table = tmp_path / "counsel.csv"
    with table.open("w", newline="") as file:
        writer = csv.DictWriter(file, COUNSEL[0])
        writer.writeheader()
        writer.writerows(COUNSEL)
    lines = save("\n".join(map(json.dumps, COUNSEL)), "counsel.jsonl")
    array = save(json.dumps(COUNSEL, indent=2), "counsel.json")
    assert grades(table, lines, array) == [[grade] * 3 for grade in Grade]


def test_counsel_as_parquet(save, tmp_path):
    parquet = pytest.importorskip("pyarrow.parquet")
    path = tmp_path / "counsel.parquet"
    parquet.write_table(sys.modules["pyarrow"].Table.from_pylist(COUNSEL), path)
    assert grades(path) == [[grade] for grade in Grade]
    with pytest.raises(InputError, match="not a readable Parquet file"):
        read_grades([save(path.read_bytes()[:50])])


def test_parquet_without_pyarrow(save, monkeypatch):
    monkeypatch.setitem(sys.modules, "pyarrow", None)
    with pytest.raises(InputError, match="`parquet` extra"):
        read_grades([save(b"PAR1")])


def test_two_annotations_of_one_critique_are_two_raters(save):
    second = COUNSEL[0] | {"meta-annotation-id": "b", "meta-judgement": "Spot on"}
    path = save(json.dumps([COUNSEL[0], second, second]))
    assert grades(path) == [[Grade.INCORRECT, Grade.SPOT_ON]]


def test_counsels_trajectories_get_a_note(save):
    path = save(json.dumps({"trace-id": "t", "trajectory": [{"role": "user"}]}), "traces.jsonl")
    flags, (note,) = read_grades([path, save(json.dumps(COUNSEL))])
    assert len(flags) == 3 and "trajectories hold no grades" in note
    with pytest.raises(InputError, match="trajectories hold no grades"):
        read_grades([path])
