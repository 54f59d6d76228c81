"""The three rules of editing, on the forms that models write and on generated files.

1. A block is taken as a whole file only on evidence that it is one.
2. An edit changes no byte outside what it names.
3. Whatever is unsure is refused, and then nothing changes.
"""

import os
import shutil
import subprocess

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from feedback_lab.coding.edits.applying import apply_answer
from feedback_lab.coding.edits.diffs import file_diff
from feedback_lab.coding.edits.wording import fenced
from feedback_lab.types import Edits, Workspace
from helpers.repositories import block

OLD = "import math\n\n\ndef half(x):\n    return x\n\n\ndef same(x):\n    return x\n\n\ndef root(x):\n    if x:\n        return math.sqrt(x)\n    return 0\n"  # noqa: E501
HALF = "def half(x):\n    return x / 2\n"
NEW = OLD.replace("def half(x):\n    return x\n", HALF)
TOP = f"import math\n\n\n{HALF}\n\n"
seeded = settings(derandomize=True, deadline=None, max_examples=100, database=None)


def apply(answer, files=None, editable=()):
    files = {"calc.py": OLD} if files is None else files
    return apply_answer(Workspace("absent", "", (*files, *editable), "", files), Edits(), answer)


def changes(answer, files=None, editable=()):
    edits = apply(answer, files, editable)
    assert edits.refusal == ""
    return edits.changes


def refusal(answer, files=None, editable=()):
    edits = apply(answer, files, editable)
    assert edits.refusal and (edits.changes, edits.patch) == ({}, "")
    return edits.refusal


def search(old, new, path=""):
    return f"{path}\n<<<<<<< SEARCH\n{old}=======\n{new}>>>>>>> REPLACE\n"


FIX = search("def half(x):\n    return x\n", HALF)
BEGIN_PATCH = (
    "*** Begin Patch\n*** Update File: calc.py\n@@ def half(x):\n-    return x\n+    return x / 2\n*** End Patch\n"
)
OTHER_FORMS = [
    BEGIN_PATCH,
    f"apply_patch <<'EOF'\n{BEGIN_PATCH}EOF\n",
    "sed -i '5s/x/x \\/ 2/' calc.py\n",
    "perl -pi -e 's/x$/x\\/2/' calc.py\n",
    f"cat > calc.py <<'EOF'\n{NEW}EOF\n",
    "python -c \"open('calc.py', 'w')\"\n",
    "pytest -q\n",
    "5c5\n<     return x\n---\n>     return x / 2\n",
    "*** calc.py\n--- calc.py\n***************\n*** 5 ****\n!     return x\n--- 5 ----\n!     return x / 2\n",
    f"<<<<<<< ORIGINAL\n{OLD}=======\n{NEW}>>>>>>> UPDATED\n",
    f"SEARCH:\n{OLD}REPLACE:\n{NEW}",
    '{"path": "calc.py", "old_string": "return x", "new_string": "return x / 2"}\n',
    '{\n  "path": "calc.py",\n  "content": "def half(x): return x / 2"\n}\n',
    f"<old_str>\n{OLD}</old_str>\n<new_str>\n{NEW}</new_str>\n",
    OLD.replace("    return x\n", "-    return x\n+    return x / 2\n", 1),
    "".join(f"{number} | {line}\n" for number, line in enumerate(NEW.splitlines(), 1)),
    HALF,
    "    return x / 2\n",
    "def double(x):\n    return 2 * x\n",
    "print(half(4))\n",
    f'<file path="calc.py">\n{NEW}</file>\n',
    "",
]


@pytest.mark.parametrize("lead", ["", "calc.py", "Change this in `calc.py`:"])
@pytest.mark.parametrize("text", OTHER_FORMS)
def test_a_block_that_is_not_the_file_is_refused_with_the_forms_that_work(lead, text):
    assert "<<<<<<< SEARCH, old lines" in refusal(block(text, lead))


@pytest.mark.parametrize("lead", ["", "calc.py"])
@pytest.mark.parametrize(
    "text",
    [
        *(
            f"{TOP}{note}\n"
            for note in (
                "# ... rest unchanged",
                "# Rest of the file remains the same",
                "...",
                "# …",
                "// ... existing code ...",
                "[rest of file]",
                "# same() and root() go here",
                "# 其余代码不变",
            )
        ),
        NEW.replace("import math", "# (imports omitted)"),
        *(NEW.replace("    if x:\n        return math.sqrt(x)\n", f"    # {note}\n") for note in ("<snip>", "more...")),
        NEW[: NEW.index("    if x:")] + "    # leave these lines alone\n",
        NEW.replace("    if x:\n        return math.sqrt(x)\n", "    # ... as before ...\n"),
        *(NEW[: NEW.index("\n    if x:")] + body for body in (" ...\n", "\n    ...\n", "\n    pass  # unchanged\n")),
    ],
)
def test_a_file_with_text_left_out_is_refused(lead, text):
    assert "stands in place of text of calc.py" in refusal(block(text, lead))


@pytest.mark.parametrize(
    "text",
    [
        NEW.replace("    return x / 2", "    # Zero is returned unchanged\n    return x / 2"),
        NEW + "\n\nclass Sized:\n    def size(self): ...\n    def name(self):\n        ...\n",
        NEW.replace("import math\n\n\n", "").replace("math.sqrt(x)", "x**0.5"),
        NEW.replace("def same(x):\n    return x", "same = lambda x: x"),
    ],
)
def test_an_ordinary_rewrite_is_applied(text):
    assert changes(block(text)) == changes(block(text, "calc.py")) == {"calc.py": text}


def test_a_function_may_be_commented_out_or_follow_an_attribute():
    text = NEW.replace("def same(x):\n    return x", "# def same(x):\n#     return x")
    assert changes(block(text, "calc.py")) == {"calc.py": text}
    old, new = "use a;\nuse b;\npub struct S;\n", "#[derive(Debug)]\npub struct S;\n"
    assert changes(block(new, "a.rs"), {"a.rs": old}) == {"a.rs": new}


NO_SAME = NEW.replace("def same(x):\n    return x\n\n\n", "")
HELPED = "LIMIT = 3\n\n\ndef low(x):\n    return min(x, LIMIT)\n\n\ndef top(x):\n    return low(x)\n"
MAIN = "\n\ndef main():\n    main()\n\n\nif __name__ == '__main__':\n    main()\n"


@pytest.mark.parametrize(
    ("path", "old", "new", "words", "lost"),
    [
        ("calc.py", OLD, NO_SAME, "", "`same`"),
        ("calc.py", OLD, NO_SAME, "I removed the bug, but `same` is fine. I did not remove `same`.", "`same`"),
        ("calc.py", OLD, f"{NO_SAME}\n\ndef more(x):\n    y = x\n    return y\n", "", "`same`"),
        ("calc.py", OLD, NEW[NEW.index("def") :], "", "`math`"),
        ("calc.py", OLD, "def same(x):\n    return x\n", "", "`half`, `root`"),
        ("calc.py", OLD + MAIN, NEW, "", "`main`, `__name__`"),
        ("calc.py", HELPED, "def top(x):\n    return low(x) + 1\n", "", "`low`"),
        ("calc.py", f"left = 3\n{OLD}", NEW, "", "`left`"),
        ("a.yml", "a: 1\nb: 2\nc: 3\n", "a: 2\nb: 2\nd: 4\n", "", "`c`"),
        ("a.md", "# A\n1\n## B\n2\n## C\n3\n", "# A\n1\n## B\n4\n5\n6\n", "", "`C`"),
    ],
)
def test_a_definition_goes_only_if_the_answer_says_so(path, old, new, words, lost):
    why = refusal(f"{words}\n{block(new, path)}", {path: old})
    assert f"lacks {lost}, so" in why
    assert changes(f"{why.split(chr(34))[1]}\n{block(new, path)}", {path: old}) == {path: new}


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (OLD, OLD.replace("def same(x):\n    return x\n\n\n", "")),
        (OLD, NEW.replace("root", "square_root")),
        (HELPED, "def top(x):\n    return min(x, 3)\n"),
        ("class A:\n    def size(self):\n        pass\n", "class A:\n    def __init__(self):\n        self.size = 0\n"),
        ("x = 1\nprint(x)\n", "import sys\nsys.stdout.write('1')\n"),
    ],
)
def test_under_its_path_a_block_may_show_that_a_definition_is_meant_to_go(old, new):
    assert changes(block(new, "calc.py"), {"calc.py": old}) == {"calc.py": new}
    assert "lacks" in refusal(block(new), {"calc.py": old})


@pytest.mark.parametrize(("added", "is_refused"), [("print(1)\n", False), ("y = 1\n", False), (MAIN, True)])
def test_an_answer_may_take_back_an_earlier_ones_statement_but_not_its_function(added, is_refused):
    workspace = Workspace("absent", "", ("calc.py",), "", {"calc.py": OLD})
    edits = apply_answer(workspace, Edits({"calc.py": OLD + added}), block(NEW, "calc.py"))
    assert edits.changes == {"calc.py": OLD + added if is_refused else NEW}


def test_a_comment_that_names_the_file_is_kept_only_if_the_file_has_it():
    text = f"# calc.py\n{NEW}"
    assert changes(block(text)) == {"calc.py": NEW}
    assert changes(block(text), {"calc.py": f"# calc.py\n{OLD}"}) == {"calc.py": text}


@pytest.mark.parametrize("heading", ["### 1. Update `calc.py`", "**Changes to calc.py**", "1. Mend calc.py"])
def test_a_heading_may_name_the_file(heading):
    answer = f"{heading}\n\nThe division was missing:\n{block(NEW)}"
    assert changes(answer, {"calc.py": OLD, "b.py": ""}) == {"calc.py": NEW}


@pytest.mark.parametrize(
    ("path", "old", "part"),
    [
        ("a.js", "export const a = () => 1;\nexport function b() {\n}\n", "export const a = () => 2;\n"),
        ("A.java", "class A {\n  int a() {\n  }\n  int b() {\n  }\n}\n", "class A {\n  int a() {\n    x;\n  }\n}\n"),
        ("a.rs", "pub fn a() {}\n\npub fn b() {}\n", "pub fn a() { 1; }\n"),
        ("a.go", "package a\nfunc (s S) A() {\n}\nfunc B() {\n}\n", "func (s S) A() {\n\tx()\n}\n"),
        ("a.json", '{\n  "a": 1,\n  "b": 2\n}\n', '{\n  "a": 3\n}\n'),
        ("a.yaml", "a: 1\nb: 2\n", "a: 3\n"),
        ("a.md", "# A\none\n# B\ntwo\n", "# A\nthree\n"),
        ("a.txt", "one\ntwo\nthree\nfour\n", "one\n2\n"),
    ],
)
def test_a_part_is_known_in_other_languages(path, old, part):
    assert "not taken for the whole file" in refusal(block(part), {path: old})


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        (f"{FIX}\nThen:\n```sh\nsed -i s/0/1/ calc.py\n```", "form of edit"),
        (f"{FIX}\n{BEGIN_PATCH}", "form of edit"),
        (f"```diff\n{BEGIN_PATCH}```", "form of edit"),
        (f"{FIX}\nAlso:\n```python\ndef same(x):\n    return +x\n```", "changes `same`"),
        (f"{block(NEW, 'calc.py')}\n{block(OLD + 'x = 1' + chr(10), 'calc.py')}", "Give the file once"),
        (FIX.replace(">>>>>>> REPLACE", "") + FIX, "needs one line of ======="),
        (FIX.replace(">>>>>>>", "=======\n>>>>>>>"), "more than one line of ======="),
        (search(OLD, f"{TOP}# ... rest unchanged\n"), "stands in place"),
        (search("return math.sq\n", "return math.cb\n"), "does not match"),
        (search("if x:\n        return math.sqrt(x)\n", "if x:\n        return 1\nelse:\n        x = 1\n"), "indented"),
        (search("if x:\n", "    if x > 0:\n"), "indented"),
        (search("\tif x:\n\t\treturn math.sqrt(x)\n", "\tif x:\n\t\treturn 1\n"), "indented"),
        ("@@ -5 +5 @@ def root(x):\n-    return x\n+    return 1\n", "not under `def root(x):`"),
        (f"@@ -0,0 +1,2 @@\n+{HALF.replace(chr(10), chr(10) + '+', 1)}", "quotes no line"),
        ("@@ -4,2 +4,4 @@\n def half(x):\n-    return x\n+    y = x / 2\n+    ret", "cut off"),
        (f"```diff\n{NEW}```", "no line that starts with + or -"),
        (f"````markdown\nHere:\n```python\n{NEW}```\n````", "does not look like"),
        (f"{block(NEW[: NEW.index('def root')], 'calc.py')}\nThe rest is unchanged.", "lacks `root`"),
        ("@@ -5 +5 @@\n-    return x\n+    return x / 2\n\n+ Halves now\n", "Put the diff in a fence"),
        (f"In test_calc.py:{FIX}", "test_calc.py is refused"),
    ],
)
def test_an_unsure_answer_is_refused(answer, message):
    assert message in refusal(answer)


@pytest.mark.parametrize(
    "answer",
    [
        FIX.replace("<<<<<<<", "-------").replace(">>>>>>>", "+++++++"),
        block(FIX.replace("<<<<<<<", "-------").replace(">>>>>>>", "+++++++")),
        "@@ -9 +9 @@ def half(x):\n-    return x\n+    return x / 2\n",
        "```diff\n@@ def half(x):\n-    return x\n+    return x / 2\n```",
        "@@ -1,5 +1,5 @@\n import math\n\n\ndef half(x):\n-    return x\n+    return x / 2\n\nDone.",
        "@@ -4,9 +4,9 @@\n def half(x):\n-    return x\n+    return x / 2\n\n- Halves now\n- Nothing else\n",
        "--- old/calc.py\n+++ new/calc.py\n@@ -5 +5 @@\n-    return x\n+    return x / 2\n",
        search("    def half(x):\n        return x\n", "    def half(x):\n        return x / 2\n"),
        f"In calc.py, this is wrong:\n{block('    return x' + chr(10))}\nMended:\n{block(NEW)}",
        f"{block(OLD, 'calc.py')}\n\nbecomes\n\n{block(NEW, 'calc.py')}",
        f"```python\n{NEW}```\nIt prints:\n```text\n2.0\n```",
        f"{FIX}\nNow it reads:\n```python\n{HALF}```\nTry:\n```python\ndef test_half():\n    assert half(2) == 1\n```",
    ],
)
def test_a_sure_answer_is_applied(answer):
    assert changes(answer) == {"calc.py": NEW}


def test_a_hunks_heading_outranks_its_line_number():
    new = OLD.replace("same(x):\n    return x", "same(x):\n    return +x")
    assert changes("@@ -5,1 +5,1 @@ def same(x):\n-    return x\n+    return +x\n") == {"calc.py": new}


@pytest.mark.parametrize("line", ["=====", "=======", "========="])
def test_a_search_may_quote_a_headings_underline(line):
    files = {"a.rst": f"Title\n{line}\nold\n"}
    assert changes(search(files["a.rst"], f"Name\n{line}\nnew\n"), files) == {"a.rst": f"Name\n{line}\nnew\n"}
    assert changes(search("old\n", f"Part\n{line}\n"), files) == {"a.rst": f"Title\n{line}\nPart\n{line}\n"}
    assert "does not match" in refusal(search(f"Title\n{line}\nolder\n", "new\n"), files)


@pytest.mark.parametrize("name", ["[id]/page.js", "(shop)/[...all]/page.js", "$id/page.js", "my shop/page.js", "é.js"])
@pytest.mark.parametrize(
    "lead", ["app/{}", "**app/{}**", "Create `app/{}`:", "`app/{}` (new file)", "### 1. app/{}\nThis is the page."]
)
def test_a_new_file_is_created_under_its_own_name(name, lead):
    files, text = {"app/page.js": "export default function Page() {}\n"}, "export default function Page() { 1; }\n"
    assert changes(block(text, lead.format(name)), files, ["app"]) == {f"app/{name}": text}
    assert "which file" in refusal(f"{block(text)}\nSave it as `app/{name}`.", files, ["app"])


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        (block("# src/a.py\ndef a():\n    return 3\n# b.py\ndef b():\n    return 4\n"), "seems to hold b.py"),
        (block("def b():\n    return 3\n", "src/a.py"), "lacks `a`"),
        (block("def b():\n    return 3\n", "b.py") + "\nsrc/a.py\ndef a():\n    return 4\n", "changes `a`"),
        (block("def a():\n    return 3\n", "a.py"), "but src/a.py does"),
        (block("3\n", "list.txt"), "only a part"),
        ("R.md\n~~~\n# T\n~~~\nrun\n~~~\nEnd.\n~~~", "which fence ends"),
    ],
)
def test_no_file_gets_another_files_text_or_a_part_of_its_own(answer, message):
    files = {"src/a.py": "def a():\n    return 1\n", "b.py": "def b():\n    return 2\n", "list.txt": "a\nb\nc\nd\n"}
    assert message in refusal(answer, files, ["**"])


def test_a_command_is_not_the_text_of_an_empty_file():
    assert "does not look like" in refusal(block("pip install calc\n"), {"calc.py": ""})


def test_a_copy_keeps_its_source_and_a_rename_replaces_no_file():
    files, moved = {"a": "1\n", "b": "2\n"}, "diff --git a/a b/{1}\n{0} from a\n{0} to {1}\n"
    assert changes(moved.format("copy", "c"), files, ["c"]) == {"c": "1\n"}
    assert "exists already" in refusal(moved.format("rename", "b"), files)


@st.composite
def files_and_edits(draw):
    """Any line endings and byte-order mark. The edit replaces a stretch of lines, each of which is like no other."""
    indents = draw(st.lists(st.sampled_from(["", "    ", "\t"]), min_size=1, max_size=8))
    tails = st.sampled_from(["", " ", "\f", " é", " ```"])
    lines = [f"{indent}v{number} = 0{draw(tails)}" for number, indent in enumerate(["", *indents])]
    endings = [draw(st.sampled_from(["\n", "\r\n"])) for _ in lines]
    endings[-1] = draw(st.sampled_from(["", endings[-1]]))
    start = draw(st.integers(0, len(lines) - 1))
    end = draw(st.integers(start + 1, len(lines)))
    new = [line.replace("0", "7").replace("v7", "v0") for line in lines[start:end]] + ["more = 1"] * draw(st.booleans())
    whole, mark = [*map(str.__add__, lines, endings)], draw(st.sampled_from(["", "\ufeff"]))
    return lines, start, end, new, mark + "".join(whole[:start]), "".join(whole[start:end]), "".join(whole[end:])


def joined(lines, sign=""):
    return "".join(f"{sign}{line}\n" for line in lines)


@seeded
@given(files_and_edits(), st.sampled_from(["whole", "search", "diff"]), st.integers(0, 2), st.booleans())
def test_an_edit_changes_no_byte_outside_what_it_names(case, form, context, is_crlf):
    lines, start, end, new, head, middle, tail = case
    above, old, below = lines[max(0, start - context) : start], lines[start:end], lines[end : end + context]
    answer = {
        "whole": fenced("f.py", joined([*lines[:start], *new, *lines[end:]])),
        "search": search(joined(above + old + below), joined(above + new + below)),
        "diff": f"@@ @@\n{joined(above, ' ')}{joined(old, '-')}{joined(new, '+')}{joined(below, ' ')}",
    }[form]
    text = changes(answer.replace("\n", "\r\n") if is_crlf else answer, {"f.py": head + middle + tail})["f.py"]
    assert text.startswith(head) and text.endswith(tail)
    assert text[len(head) : len(text) - len(tail)].replace("\r\n", "\n").removesuffix("\n").split("\n") == new


@seeded
@given(st.integers(2, 6), st.data(), st.sampled_from(["", "In f.py:", "f.py"]), st.sampled_from(["", "# ...\n"]))
def test_the_changed_part_alone_never_replaces_the_file(count, data, lead, note):
    functions = [f"def f{number}():\n    return 0\n" for number in range(count)]
    kept = data.draw(st.lists(st.sampled_from(functions), unique=True, min_size=1, max_size=count - 1))
    refusal(block("".join(kept).replace("return 0", "return 1") + note, lead), {"f.py": "".join(functions)})


@seeded
@given(st.lists(st.integers(0, 2), min_size=1, max_size=4), st.data(), st.integers(0, 2))
def test_a_search_gives_the_files_indentation_or_is_refused(depths, data, shift):
    quoted = data.draw(st.sampled_from([[each + shift for each in depths], [0, *depths[1:]], depths[::-1]]))

    def at(levels, value):
        return "".join(f"{'    ' * level}v{number} = {value}\n" for number, level in enumerate(levels))

    edits = apply(search(at(quoted, 0), at(quoted, 1)), {"f.py": at(depths, 0)})
    is_even = len({real - own for real, own in zip(depths, quoted, strict=True)}) == 1
    assert (edits.changes, bool(edits.refusal)) == (({"f.py": at(depths, 1)}, False) if is_even else ({}, True))


PIECES = st.sampled_from(
    ["Text.\n", "\n", "```\nrun\n```\n", "```sh\nrun\n```\n", "~~~\nrun\n~~~\n", "```\n./a.sh\n```\n"]
)


@seeded
@given(st.lists(PIECES, max_size=5), st.sampled_from(["", "README.md\n"]), st.sampled_from(["", "markdown"]))
def test_a_file_with_fences_is_whole_or_refused(pieces, label, language):
    text, files = "".join(["# Title\n", *pieces, "End.\n"]), {"README.md": "# Title\n"}
    edits = apply(f"{label}```{language}\n{text}```\nDone.", files)
    assert edits.changes == ({} if edits.refusal else {"README.md": text})
    assert "```\nrun" in text or "./a.sh" in text or not edits.refusal
    assert changes(fenced("README.md", text), files) == {"README.md": text}


SCRAPS = [
    "```",
    "```diff",
    "calc.py",
    "@@ -1 +1 @@",
    "@@",
    "--- a/calc.py",
    "+++ b/calc.py",
    "+++ /dev/null",
    "-",
    "+x",
]
SCRAPS += [
    "<<<<<<< SEARCH",
    "=======",
    ">>>>>>> REPLACE",
    "",
    " ",
    ":",
    "\\ No",
    "diff --git a/calc.py b/calc.py",
    "\0.py",
]


@seeded
@given(st.lists(st.sampled_from(SCRAPS), max_size=9))
def test_any_answer_is_applied_whole_or_not_at_all(lines):
    edits = apply("\n".join(lines), editable=["**"])
    assert not (edits.refusal and edits.changes)
    assert not edits.patch or changes(edits.patch, editable=["**"]) == edits.changes


LINES = [
    "a\n",
    "a\r\n",
    "\n",
    "def f():\n",
    "-- x\n",
    "++ y\n",
    "```\n",
    "# ...\n",
    "=======\n",
    "<<<<<<< SEARCH\n",
    "z",
]
TEXTS = st.builds(
    str.__add__, st.sampled_from(["", "\ufeff"]), st.lists(st.sampled_from(LINES), max_size=12).map("".join)
)


@pytest.mark.skipif(not shutil.which("git"), reason="needs git")
@seeded
@given(
    TEXTS, TEXTS, st.sampled_from(["-U0", "-U1", "-U3", "-W"]), st.sampled_from(["{}", "So:\n````diff\n{}````\nDone."])
)
def test_gits_own_diff_gives_back_exactly_its_file(tmp_path_factory, old, new, option, wrapping):
    assume(old != new)
    folder = tmp_path_factory.mktemp("git")
    for side, text in (("a", old), ("b", new)):
        (folder / side).mkdir()
        (folder / side / "f.py").write_bytes(text.encode())
    command = ["git", "diff", "--no-index", "--no-prefix", option, "a/f.py", "b/f.py"]
    diff = subprocess.run(command, cwd=folder, capture_output=True, env={"PATH": os.environ["PATH"]}).stdout.decode()
    assert changes(wrapping.format(diff), {"f.py": old}) == {"f.py": new}
    assert changes(file_diff("f.py", old, new), {"f.py": old}) == {"f.py": new}
