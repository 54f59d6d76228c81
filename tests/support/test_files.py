import codecs
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from feedback_lab.errors import InputError
from feedback_lab.support.files import Layout, read_answers, read_records, read_text

ANY = Layout(any_columns=True)
CLEAN = 'task,answer\n007,"Café, “crème”"\nno,"two\nlines"\n'
ANSWERS = [("007", "Café, “crème”"), ("no", "two\nlines")]
OBJECTS = [{"task": task, "answer": answer} for task, answer in ANSWERS]
JSONL = "".join(json.dumps(item) + "\n" for item in OBJECTS)
YAML = '- task: 007\n  answer: Café, “crème”\n- task: no\n  answer: "two\\nlines"\n'


@pytest.fixture
def write(tmp_path):
    def write(name, content):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / name

    return write


def pairs(path):
    return [(task, answer) for _, task, answer in read_answers(path)]


SAVED_FORMS = {
    "clean.csv": CLEAN,
    "bom.csv": codecs.BOM_UTF8 + CLEAN.encode(),
    "utf16.csv": CLEAN.encode("utf-16"),
    "utf32.csv": CLEAN.encode("utf-32"),
    "crlf.csv": CLEAN.replace("\n", "\r\n"),
    "cr.csv": CLEAN.replace("\n", "\r"),
    "semicolons.csv": 'sep=;\ntask;answer\n007;Café, “crème”\nno;"two\nlines"\n',
    "excel.txt": 'task\tanswer\n="007"\tCafé, “crème”\nno\t"two\nlines"\n'.encode("utf-16"),
    "typed.csv": ' Task , ANSWER\n007 , "Café, “crème”"\nno, "two\nlines"',
    "title.csv": 'Answers, "May, by task\n\n' + CLEAN + ",\n\n",
    "joined.csv": CLEAN.replace("no,", "\ufefftask,answer\nno,"),
    "indexed.csv": ',task,answer,note\n0,007,"Café, “crème”",x\n1,no,"two\nlines"\n',
    "clean.jsonl": JSONL,
    "joined.jsonl": "\ufeff" + JSONL.replace("\n", "\n\n\ufeff"),
    "fenced.jsonl": f"```json\n{JSONL}```\n",
    "array.jsonl": json.dumps(OBJECTS),
    "pretty.json": json.dumps(OBJECTS, indent=2),
    "wrapped.json": json.dumps({"answers": OBJECTS}),
    "no-extension": JSONL,
    "clean.yaml": YAML,
    "wrapped.yml": "answers:\n" + YAML,
    "documents.yaml": YAML.replace("- task", "---\n  task") + "---\n",
}


@pytest.mark.parametrize("name", SAVED_FORMS)
def test_saved_forms_give_the_clean_result(write, name):
    assert pairs(write(name, SAVED_FORMS[name])) == ANSWERS


def test_parquet(tmp_path, write):
    arrow, parquet = pytest.importorskip("pyarrow"), pytest.importorskip("pyarrow.parquet")
    parquet.write_table(arrow.Table.from_pylist(OBJECTS), tmp_path / "a.parquet")
    assert pairs(tmp_path / "a.parquet") == ANSWERS
    with pytest.raises(InputError, match="not valid Parquet"):
        read_answers(write("b.parquet", CLEAN))


@pytest.mark.parametrize(
    ("name", "lines"),
    [("title.csv", [4, 5]), ("joined.jsonl", [1, 3]), ("pretty.json", [2, 6]), ("wrapped.yml", [2, 4])],
)
def test_places_are_lines_of_the_file(write, name, lines):
    places = [place for place, _, _ in read_answers(write(name, SAVED_FORMS[name]))]
    assert places == [f"{name}, line {line}" for line in lines]


@pytest.mark.parametrize(
    ("name", "template"),
    [
        ("a.csv", "task,answer\nt,%s"),
        ("a.jsonl", '{"task":"t","answer":"%s"}'),
        ("a.yaml", "task: t\nanswer: %s"),
    ],
)
@pytest.mark.parametrize("text", ["a\u2028b\x85c", "x" * 500_000, "1.10", "2026-01-02"], ids=lambda text: text[:5])
def test_text_is_kept_as_written(write, name, template, text):
    assert pairs(write(name, template % text)) == [("t", text)]


def test_an_empty_cell_is_an_empty_answer(write):
    assert pairs(write("a.csv", "task,answer\nt,\n")) == [("t", "")]


def test_half_a_character_in_an_answer_is_replaced(write):
    assert pairs(write("a.jsonl", r'{"task": 7, "answer": "a\ud83d"}')) == [("7", "a\ufffd")]


def test_yaml_anchors_and_merges(write):
    path = write("a.yaml", "- &first {task: a, answer: same}\n- {<<: *first, task: b}\n")
    assert pairs(path) == [("a", "same"), ("b", "same")]


ALIAS_BOMB = "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}]\n" for n in range(20))
REFUSED = {
    "russian.csv": ("task,answer\nt,Привет".encode("cp1251"), "line 2: the text is not valid UTF-8"),
    "japanese.csv": ("task,answer\nt,こんにちは".encode("cp932"), "Save it as UTF-8"),
    "western.csv": (CLEAN.encode("cp1252"), 'encoding = "cp1252"'),
    "turkish.csv": ("task,answer\nt,dağ".encode("cp1254"), "encoding = "),
    "unmarked-utf16.csv": ("task,answer\nt,a".encode("utf-16-be"), "encoding = "),
    "mixed.csv": ("task,answer\nt,é\n".encode() + b"u,\xe9\n", "line 3: the text is not valid UTF-8"),
    "book.xlsx": (b"PK\x03\x04abc", "Save it as CSV"),
    "image.csv": (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "binary"),
    "empty.csv": ("", "holds no answers"),
    "empty.xlsx": ("", "is empty"),
    "unfilled.csv": ("task,answer\na,\nb,\n", "answer is empty in every record"),
    "pasted.yaml": ("- task:\xa0t", "no-break space"),
    "header.csv": ("task,reply\nt,a", "no header names the column 'answer'"),
    "twice.csv": ("task,answer,Answer\nt,a,b", "'answer' appears twice"),
    "comma.csv": ("task,answer\nt,Hello, you", "line 2: has more cells"),
    "quote.csv": ('task,answer\nt,"open\nu,b\n', "line 2: a cell that opens with a double quote"),
    "twice.jsonl": ('{"task": "a", "task": "b", "answer": ""}', "'task' twice"),
    "float.jsonl": ('{"task": 1.10, "answer": ""}', "task must be text, not 1.1. Put it in quotes"),
    "nan.jsonl": ('{"task": "t", "answer": NaN}', "answer must be text"),
    "surrogate.jsonl": (r'{"task": "\ud800", "answer": ""}', "lone surrogate"),
    "digits.jsonl": ('{"task": ' + "1" * 5000 + "}", "too many digits"),
    "escape.jsonl": (r'{"task": "\d"}', "backslash twice"),
    "python.jsonl": ("{'task': 't'}", "straight double quotes"),
    "cut.json": ('[{"task": "t", "answer": ""},', "cut short"),
    "deep.json": ("[" * 100_000, "nests deeper"),
    "deep.yaml": ("[" * 5_000, "nests deeper"),
    "twice.yaml": ("task: a\nanswer: b\ntask: c\n", "line 3: the key 'task' appears twice"),
    "bomb.yaml": (ALIAS_BOMB, "aliases expand past the limit"),
    "cycle.yaml": ("&a {task: *a}", "no finished anchor"),
    "tag.yaml": ("task: !!python/name:len", "YAML tag"),
    "template.yaml": ("task: t\nanswer: {{ x }}", "line 2: a key must be text"),
    "colon.yaml": ("task: t\nanswer: Note: this", "line 2: not valid YAML"),
    "break.yaml": ("task: t\nanswer: 'a\u2028  b'", "YAML versions disagree"),
}


@pytest.mark.parametrize("name", REFUSED)
def test_a_refusal_names_the_file_and_the_cause(write, name):
    content, cause = REFUSED[name]
    with pytest.raises(InputError, match=cause) as refusal:
        read_answers(write(name, content))
    assert str(refusal.value).startswith(name)


@pytest.mark.parametrize(("text", "cause"), [("```toml\nk = 3\n```", "code fence"), ("k =\xa03", "no-break spaces")])
def test_a_pasted_experiment_file_is_told_what_came_with_it(lab, text, cause):
    lab.write("experiment.toml", text)
    assert cause in lab.run(expect=2).words


def test_paths_that_are_not_readable_files(tmp_path):
    with (tmp_path / "huge").open("wb") as file:
        file.truncate(2**30)
    for name, cause in [("absent", "does not exist"), ("", "is a folder"), ("huge", "limit of 512 MB")]:
        with pytest.raises(InputError, match=cause):
            read_text(tmp_path / name)


def test_reading_goes_on_after_a_broken_line(write):
    with pytest.raises(InputError) as refusal:
        read_answers(write("a.jsonl", '{"task": "a"\n{"task": "b", "answer": ""}\n{"task": "c"}\n7\n'))
    assert [problem.split(":")[0] for problem in refusal.value.problems] == [
        f"a.jsonl, line {line}" for line in (1, 3, 4)
    ]


@pytest.mark.parametrize(
    ("name", "start", "record", "end"),
    [
        ("a.csv", "x,y\n", "a,b\n", ""),
        ("a.jsonl", "", "{}\n", ""),
        ("a.json", "[", "{},", "]"),
        ("a.yaml", "", "- {}\n", ""),
    ],
)
def test_too_many_records_are_refused_before_the_first_is_given(write, monkeypatch, name, start, record, end):
    for module in ("limits", "formats", "table_format"):
        monkeypatch.setattr(f"feedback_lab.support.files.{module}.MAX_RECORDS", 20)
    assert len(list(read_records(write(name, start + record * 20 + end), ANY))) == 20
    with pytest.raises(InputError, match="more than the limit of 20 records"):
        next(read_records(write(name, start + record * 21 + end), ANY))


def test_a_wholly_wrong_file_is_not_read_to_its_end(write):
    with pytest.raises(InputError) as refusal:
        read_answers(write("a.jsonl", "{}\n" * 10_000))
    assert len(refusal.value.problems) == 200


PIECES = [
    *"{}[],;:\"'\\\n\t -#&*!|>?%\ufeff\u2028",
    "task",
    "answer",
    "task,answer\n",
    "<<",
    "---",
    "```",
    "a",
]


@settings(derandomize=True, deadline=None, max_examples=300, database=None)
@given(
    st.binary() | st.lists(st.sampled_from(PIECES), max_size=30).map(lambda pieces: "".join(pieces).encode()),
    st.sampled_from([b"", codecs.BOM_UTF16_LE]),
)
def test_any_bytes_are_read_or_refused(tmp_path_factory, content, mark):
    for suffix in ("csv", "jsonl", "yaml", "txt"):
        path = tmp_path_factory.getbasetemp() / f"any.{suffix}"
        path.write_bytes(mark + content)
        try:
            assert read_answers(path)
        except InputError as error:
            assert path.name.encode() in str(error).encode()
