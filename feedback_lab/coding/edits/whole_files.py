"""Decides whether a block is a whole file. A part, a command or an edit that is taken for one destroys the file."""

import re
from collections.abc import Collection, Iterable, Sequence
from itertools import groupby, pairwise
from pathlib import PurePosixPath

from feedback_lab.coding.edits.edits import FileEdit, Lines, Refused, lines_of, signed
from feedback_lab.coding.edits.outline import IMPORT, WORD, is_prose, outline, used_by
from feedback_lab.coding.edits.wording import ALL_FORMATS
from feedback_lab.support.text import shortened

_MARK_OF_AN_EDIT = re.compile(
    r"""\s*(?: \*\*\*\ (?:Begin\ Patch | (?:Update|Add|Delete)\ File: | \d+(?:,\d+)?\ \*)
             | [<>]{4,}\ ?[A-Za-z] | [-+]{3,}\ ?(?:SEARCH|REPLACE) | @@\ -\d | \d+(?:,\d+)?[acd]\d+(?:,\d+)?$
             | (?:\#+\ |//\ )?(?:SEARCH|REPLACE|FIND|BEFORE|OLD):?$
             | <old_(?:str|string|text)> | <replace> | <file\ (?:path|name)= | <write_to_file>
             | .*"(?:old_str|old_string|oldText)": )""",
    re.VERBOSE,
)
_COMMAND_THAT_EDITS = re.compile(
    r"\s*(?:\$ )?(?:(?:sed|perl)\b.* -\w*i|(?:cat|echo|printf|awk|sed)\b.*>|(?:git )?(?:rm|mv) |(?:tee|patch|ed) )"
)
_SHELLS = ("sh", "bash", "zsh", "shell", "console", "powershell")
_SOURCE = (".py", ".js", ".jsx", ".ts", ".tsx", ".rs", ".go", ".java", ".c", ".cpp", ".cs", ".rb")
_NOT_CODE = ("markdown", "md", "json", "yaml")
# A comment, or a line that is an aside, such as "[rest of the file]".
_COMMENT = re.compile(
    r"""(?: ^(?:--\ |;|%\ |\*\ | (?=[(\[]?(?:\.\.\.|…) | [(\[][\w\ ]+[)\]]$))
          | (?:^|\s)(?:\#(?![\[!]|include|define|endif) | // | \{?/\* | <!--) )(.*)""",
    re.VERBOSE,
)
_STANDS_FOR_TEXT = re.compile(
    r"""\W*?(?:\.\.\.|…)(?![\w(\[{]) | .*(?:\.\.\.|…)\W*$ | \W*(?:snip|etc|truncated)\W*$
      | \W*(?:the\ )?(?:rest|remainder)\ of\ (?:\w+\ ){0,2}?(?:file|code|class|module|function|method|content|doc|read)
      | \W*(?:keep\ )?(?:the\ |your\ )?(?:existing|previous|original|other|remaining)
        \ (?:code|methods|functions|imports|content|implementation)(?:\W*$|\ (?:here|go|stay|remain|follow))
      | \W*(?:\w+\W+){0,6}(?:unchanged|omitted|as\ before|as\ is|for\ brevity|no\ changes?|(?:stay|remain)s?\ the\ same)
        \W*$""",
    re.IGNORECASE | re.VERBOSE,
)
_LONGEST_LINE = 300


def rewritten(old: str | None, edit: FileEdit) -> str:
    file, new = Lines(old or ""), lines_of(edit.text)
    require_whole(file.texts, new, edit)
    file.ends_with_newline |= file.texts[-1:] != new[-1:]
    file.change(0, signed(file.texts, new))
    return str(file)


def require_whole(old: Sequence[str], new: Sequence[str], edit: FileEdit) -> None:
    path, had = str(edit.path), set(old)
    added = [line for line in new if line not in had]
    if old or not is_prose(path):
        require_no_other_edit(added, [] if holds_all_of(path, old, new) and _is_script(path) else [path], path)
    if not is_prose(path) and not path.endswith((".diff", ".patch")) and _has_signs(had, added):
        raise Refused(f"the block for {path} has lines that start with + or -, but is not a diff. {ALL_FORMATS}")
    if edit.language in _SHELLS and not _is_script(path):
        raise Refused(f"the block for {path} holds commands, and commands are not run. {ALL_FORMATS}")
    is_loose_text = not (edit.language or edit.removes is not None or any(old) or outline(path, new))
    if path.endswith(_SOURCE) and (edit.language in _NOT_CODE or is_loose_text):
        raise Refused(f"the block for {path} does not look like that file's code. {ALL_FORMATS}")
    require_nothing_left_out(path, old, new, is_whole=True)
    if not holds_all_of(path, old, new, edit.removes):
        lost = ", ".join(f"`{shortened(name, 80)}`" for name in _dropped(path, old, new, edit.removes)[:10])
        why = f"lacks {lost}" if lost else "may be only a part of the file"
        say_so = f' If that is meant, write "Remove {lost}." above the path.' * bool(lost)
        raise Refused(f"the block for {path} {why}, so it is not taken for the whole file.{say_so} {ALL_FORMATS}")


def require_no_other_edit(lines: Iterable[str], paths: Iterable[str], within: str = "") -> None:
    """An edit in a form that is not read must be neither passed over nor written into a file."""
    names = "|".join(re.escape(PurePosixPath(path).name) for path in paths)
    for line in (line[:_LONGEST_LINE] for line in lines):
        is_command = names and _COMMAND_THAT_EDITS.match(line) and re.search(rf"[\s/>'\"](?:{names})(?![\w.])", line)
        if is_command or (_MARK_OF_AN_EDIT.match(line) and (within or not line.strip("#/: ").isalpha())):
            raise Refused(f"`{shortened(line.strip(), 80)}` is a form of edit that cannot be applied. {ALL_FORMATS}")


def require_nothing_left_out(path: str, old: Sequence[str], new: Sequence[str], *, is_whole: bool = False) -> None:
    """Refuses a note such as "# ... rest unchanged" that stands where text of the file was."""
    before, after = ([line.strip() for line in side if line.strip()] for side in (old, new))
    following = dict(pairwise(after))
    for is_kept, group in groupby(signed(before, after), lambda line: line[0] == " "):
        lines = [] if is_kept else list(group)
        gone, come = ([text for sign, text in lines if sign == wanted] for wanted in "-+")
        # In any language, a comment with no code of its own stands for the code that was there.
        has_shrunk = is_whole and len(gone) > len(come) and not is_prose(path)
        for line in (line for line in come if gone and line not in before):
            is_last = has_shrunk and line == come[-1] and line.lstrip("#/ ") not in gone
            is_lone = is_last and _is_lone_comment(path, line, following.get(line, "}"))
            if is_lone or _says_so(line, has_shrunk=len(gone) >= len(come)):
                raise Refused(
                    f"`{shortened(line, 80)}` stands in place of text of {path}, which would be deleted. "
                    "Write that text out, or change only some lines with a SEARCH block."
                )


def _says_so(line: str, *, has_shrunk: bool) -> bool:
    comment = _COMMENT.search(line[:_LONGEST_LINE])
    says_so = bool(comment and _STANDS_FOR_TEXT.match(comment[1])) or line.endswith((": ...", "{ ... }"))
    # "Leave zero unchanged" is an ordinary comment, if the code around it has not shrunk.
    return says_so and (has_shrunk or bool(re.search(r"(?i)(?<!\w)(?:\.\.\.|…|rest\b|existing)", line)))


def _is_lone_comment(path: str, line: str, next_line: str) -> bool:
    starts_another = any(kind == "section" for kind, _ in outline(path, [next_line]))
    return bool(_COMMENT.match(line)) and (starts_another or not next_line.strip("});"))


def holds_all_of(path: str, old: Sequence[str], new: Sequence[str], removes: Collection[str] | None = None) -> bool:
    """The evidence that a block is the whole file. `removes` is None unless a label says that it is."""
    before, after = ([line for line in side if line.strip()] for side in (old, new))
    if not before:
        return True
    if not after or (after[0][0].isspace() and not before[0][0].isspace()) or _dropped(path, old, new, removes):
        return False
    if not is_prose(path) and any(kind != "import" for kind, _ in outline(path, old)):
        return True
    has_both_ends = (before[0], before[-1]) == (after[0], after[-1])
    keeps_most = sum(map(set(after).__contains__, before)) >= len(before) // 2
    if removes is not None:
        return has_both_ends or 2 * len(after) > len(before) or bool(outline(path, new))
    return keeps_most and (has_both_ends or len(after) >= len(before))


def _dropped(path: str, old: Sequence[str], new: Sequence[str], removes: Collection[str] | None) -> list[str]:
    """What the file defines and the block lacks, with no sign that it is meant to go."""
    before, after = ([line for line in side if line.strip()] for side in (old, new))
    used, has_imports = set(WORD.findall("\n".join(new))), any(map(IMPORT.match, new))
    had, has = outline(path, old), outline(path, new)
    defined = {name for kind, name in has if kind in ("section", "value")}
    lost = [name for kind, name in had if kind != "import" and (kind, name) not in has and name not in defined]
    # An import may go if its name is no longer used, or if the block has imports of its own.
    lost += [name for kind, name in had if kind == "import" and name in used - defined and not has_imports]
    if removes is None or not lost or not after:
        return lost
    only_deletes = set(after) <= set(before) and "\n".join(after) not in "\n".join(before)
    is_plain_script = path.endswith((*_SOURCE, ".sh")) and all(kind != "section" for kind, _ in had)
    is_rewritten = is_plain_script and has and len(after) >= len(before)
    if is_rewritten or (only_deletes and (before[0], before[-1]) == (after[0], after[-1])):
        return []
    # A definition is renamed if a new one has its body.
    bodies = {body for line, body in pairwise(after) if set(outline(path, [line])) - set(had)}
    renamed = [line for line, body in pairwise(before) if body in bodies]
    commented_out = [line.lstrip("#/ ") for line in after if line not in before]
    meant = {name for _, name in outline(path, renamed + commented_out)}
    meant |= set(re.findall(r"\b(?:this|self|exports)\.([\w$]+) = ", "\n".join(after)))
    # A helper may go if what the block keeps no longer calls it.
    meant |= used_by(path, before, {*after, *(name for _, name in has)}) - used
    return [name for name in lost if name not in meant and not set(WORD.findall(name)) <= set(removes)]


def _has_signs(old: set[str], added: Sequence[str]) -> bool:
    return any(
        re.match(r"\+\s*\w", line) or (line[:1] == "-" and line[1:].strip() and line[1:] in old) for line in added
    )


def _is_script(path: str) -> bool:
    return PurePosixPath(path).suffix in ("", ".sh", ".bash", ".zsh", ".ps1", ".bats", ".env")
