"""Decides whether a block is a whole file. A part, a command or an edit that is taken for one destroys the file."""

import re
from collections.abc import Iterable, Sequence
from itertools import groupby, pairwise
from pathlib import PurePosixPath

from feedback_lab.support.text import shortened
from feedback_lab.support.workspace.edits import FileEdit, Refused
from feedback_lab.support.workspace.lines import Lines, signed
from feedback_lab.support.workspace.outline import IMPORT, is_prose, outline
from feedback_lab.support.workspace.wording import ALL_FORMATS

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
    file, new = Lines(old or ""), Lines(edit.text or "").texts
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
    is_loose_text = not (edit.language or edit.is_labelled or any(old) or outline(path, new))
    if path.endswith(_SOURCE) and (edit.language in _NOT_CODE or is_loose_text):
        raise Refused(f"the block for {path} does not look like that file's code. {ALL_FORMATS}")
    require_nothing_left_out(path, old, new, is_whole=True)
    if not (_may_be_whole(path, old, new) if edit.is_labelled else holds_all_of(path, old, new)):
        lost = [name for _, name in _lost(path, old, new)]
        why = f"lacks `{shortened(lost[0], 80)}`" if lost else "may be only a part of the file"
        raise Refused(
            f"the block for {path} {why}, so it is not taken for the whole file. {ALL_FORMATS} "
            "To delete much of a file, use one of those two forms."
        )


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
    lost = {each for each in _lost(path, old, new) if each[0] == "section" and is_whole}
    following = dict(pairwise(after))
    for is_kept, group in groupby(signed(before, after), lambda line: line[0] == " "):
        lines = [] if is_kept else list(group)
        gone, come = ([text for sign, text in lines if sign == wanted] for wanted in "-+")
        lost_here = lost.intersection(outline(path, gone)) or (is_whole and len(gone) > len(come))
        for line in (line for line in come if (gone or lost) and line not in before):
            # In any language, a comment with no code of its own stands for the code that was there.
            is_commented_out = line.lstrip("#/ ") in gone
            is_lone = (
                line == come[-1] and not is_commented_out and _is_lone_comment(path, line, following.get(line, "}"))
            )
            if _says_so(line, has_shrunk=bool(lost) or len(gone) >= len(come)) or (
                lost_here and is_lone and not is_prose(path)
            ):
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


def holds_all_of(path: str, old: Sequence[str], new: Sequence[str]) -> bool:
    """The evidence that a block with no label needs: it defines all that the file does, or has most of its lines."""
    before, after = ([line for line in side if line.strip()] for side in (old, new))
    if not before:
        return True
    if not after or (after[0][0].isspace() and not before[0][0].isspace()):
        return False
    # An import may go if its name is no longer used, or if the block has imports of its own.
    needed = set() if any(map(IMPORT.match, new)) else set(re.findall(r"\w+", "\n".join(after)))
    if any(kind != "import" or name in needed for kind, name in _lost(path, old, new)):
        return False
    if not is_prose(path) and any(kind != "import" for kind, _ in outline(path, old)):
        return True
    keeps_most = sum(map(set(after).__contains__, before)) >= len(before) // 2
    return keeps_most and (len(after) >= len(before) or (before[0], before[-1]) == (after[0], after[-1]))


def _may_be_whole(path: str, old: Sequence[str], new: Sequence[str]) -> bool:
    """A label says that the block is whole. It is believed, unless the block looks like the changed part alone."""
    before, after = ([line for line in side if line.strip()] for side in (old, new))
    if before and (not after or after[0][0].isspace()) and not before[0][0].isspace():
        return False
    had, has = outline(path, old), outline(path, new)
    if had and after and not has and not is_prose(path) and not _is_script(path):
        return False
    kind = "section" if any(kind == "section" for kind, _ in had) else "value"
    count_before, count_after = (sum(each[0] == kind for each in side) for side in (had, has))
    if set(after) <= set(before):
        return True
    if not count_before:
        return 2 * len(after) >= len(before) or bool(has)
    # A block that has nothing in common with the file is an addition to it, or is another file.
    names, words = {name for each, name in had if each == kind}, set(re.findall(r"[\w$]+", "\n".join(after)))
    if kind == "section" and not is_prose(path) and names.isdisjoint(words) and set(before).isdisjoint(after):
        return False
    return count_before < 2 or 2 * count_after > count_before or len(after) >= len(before)


def _lost(path: str, old: Sequence[str], new: Sequence[str]) -> list[tuple[str, str]]:
    has = outline(path, new)
    names = {name for kind, name in has if kind in ("section", "value")}
    lost = [(kind, name) for kind, name in outline(path, old) if (kind, name) not in has and name not in names]
    return sorted(lost, key=lambda each: each[0] == "import")


def _has_signs(old: set[str], added: Sequence[str]) -> bool:
    return any(
        re.match(r"\+\s*\w", line) or (line[:1] == "-" and line[1:].strip() and line[1:] in old) for line in added
    )


def _is_script(path: str) -> bool:
    return PurePosixPath(path).suffix in ("", ".sh", ".bash", ".zsh", ".ps1", ".bats", ".env")
