"""Finds the edits in an answer: whole files, unified diffs and search-and-replace blocks."""

import re
from collections.abc import Mapping, Sequence
from pathlib import PurePosixPath

from feedback_lab.coding.edits.diffs import end_of_unfenced_diff, read_diff, starts_diff
from feedback_lab.coding.edits.edits import MARK, FileEdit, Refused, lines_of
from feedback_lab.coding.edits.labels import Labels
from feedback_lab.coding.edits.outline import WORD, is_prose
from feedback_lab.coding.edits.whole_files import holds_all_of, require_no_other_edit
from feedback_lab.coding.edits.wording import HOW_TO_ANSWER

_FENCE = re.compile(r"(?P<indent> *)(?P<before>[^`~]{0,300}?:\s*)??(?P<fence>`{3,}|~{3,})(?P<info>[^`]*)")
_SEARCH, _REPLACE = re.compile(r"(?:<{5,9}|-{5,9}) ?SEARCH>?\s*"), re.compile(r"(?:>{5,9}|\+{5,9}) ?REPLACE\s*")
_DIVIDER = re.compile(r"={5,9}\s*")
_SAYS_IT_IS_A_PART = re.compile(
    r"only the (?:changed|modified|relevant|updated)|\brest\b.{0,40}(?:unchanged|same|as is)|\bappend\b"
    r"|\badd (?:this|these|the following)|\breplace (?:only |just )?(?:the|this).{0,40}(?:function|method|section)",
    re.IGNORECASE,
)
_REMOVES = re.compile(r"(?i)\b(?:remov|delet|drop|renam|replac|inlin|merg|mov)p?(?:e|ed|es|s|ing)?\b")
_KEEPS = re.compile(r"(?i)(?<!`)\b(?:not|kept|keeps?|left|stays?|remains?|unchanged|untouched)\b|n\Wt")
_HEADING = re.compile(r"#+ |\*\*|\d+\. ")
_NOT_SOURCE = {"sh", "bash", "shell", "console", "zsh", "text", "txt", "plaintext", "output", "log"}


def find_edits(answer: str, files: Mapping[str, str], labels: Labels) -> tuple[list[FileEdit], list[str]]:
    """The edits, and the text of each other block."""
    answer = answer.removeprefix(MARK)
    # Otherwise a carriage return belongs to a line of a diff.
    if answer.count("\r\n") == answer.count("\n"):
        answer = answer.replace("\r\n", "\n")
    reader = _Reader(files, labels)
    reader.read(answer.split("\n"))
    require_no_other_edit(reader.prose, labels.known)
    edits = reader.edits
    # A block that only quotes the files is no edit, if the answer has another.
    blocks = [b for b in reader.blocks if not _only_quotes(b, files)]
    blocks = blocks if blocks or edits else reader.blocks
    sources = [block for block in blocks if block.language not in _NOT_SOURCE]
    if not edits and len(sources or blocks) == 1:
        chosen = sources or blocks
        chosen[0].path = _file_of_lone_block(chosen[0], files, labels, reader.prose)
    else:
        named = {edit.path for edit in edits}
        # "Run calc.py:" comes before a command, and "Create run.sh:" before a file.
        chosen = [b for b in blocks if b.path and b.path not in named and (b in sources or _is_of_its_language(b))]
        if len({block.path for block in chosen}) < len(chosen) or (blocks and not edits and not chosen):
            raise Refused(f"it has several fenced blocks, and does not say which file each one is. {HOW_TO_ANSWER}")
    if not (edits or chosen):
        raise Refused(f"it holds no edit. {HOW_TO_ANSWER}")
    others = [str(block.text) for block in blocks if block not in chosen]
    require_no_other_edit("".join(others).split("\n"), labels.known)
    is_a_part = any(map(_SAYS_IT_IS_A_PART.search, reader.prose))
    clauses = re.split(r"[.;](?!\w)|\n|\bbut\b", "\n".join(reader.prose))
    removed = frozenset(WORD.findall(" ".join(c for c in clauses if _REMOVES.search(c) and not _KEEPS.search(c))))
    for edit in edits + chosen:
        edit.removes = None if is_a_part or edit in chosen else removed
        _require_one_file(edit, labels)
    # Code with no fence around it would be passed over like any other prose.
    code = [at for at, line in enumerate(reader.prose) if line.endswith(("):", "{")) and line[0] != " "]
    return edits + chosen, [*others, *("\n".join(reader.prose[at : at + 2]) for at in code)]


def _require_one_file(edit: FileEdit, labels: Labels) -> None:
    path = edit.path or next(iter(labels.known), "")
    for line in () if is_prose(path) else (edit.text or "").split("\n"):
        other = labels.alone(line) if line.startswith(("# ", "//")) or line in labels.known else None
        is_own = other and PurePosixPath(other).name == PurePosixPath(path).name
        if other and not is_own and labels.is_file(other) and PurePosixPath(other).suffix == PurePosixPath(path).suffix:
            raise Refused(f"the block for {path} seems to hold {other}. Give each file its own path and block.")


def _only_quotes(block: FileEdit, files: Mapping[str, str]) -> bool:
    quoted = " ".join(str(block.text).split())
    return any(quoted in " ".join(text.split()) for path, text in files.items() if block.path in (None, path))


def _is_of_its_language(block: FileEdit) -> bool:
    return str(block.path).endswith(".sh" if "sh" in block.language else ".txt")


def _file_of_lone_block(block: FileEdit, files: Mapping[str, str], labels: Labels, prose: Sequence[str]) -> str | None:
    if len(labels.known) != 1 or labels.is_file(block.path):
        return block.path
    [only] = labels.known
    if set(labels.files_in("\n".join(prose))) - {only}:
        raise Refused(f"it does not say which file to change. {HOW_TO_ANSWER}")
    # After "This passes test_calc.py:" comes the editable file, if the block has all that the file defines.
    old = lines_of(files.get(only))
    is_the_file = any(old) and holds_all_of(only, old, lines_of(block.text))
    return only if is_the_file else block.path


class _Reader:
    def __init__(self, files: Mapping[str, str], labels: Labels) -> None:
        self._files, self._labels = files, labels
        self.edits: list[FileEdit] = []
        self.blocks: list[FileEdit] = []
        """Those with no label. A path here is only one that the words before the block mention."""
        self.prose: list[str] = []
        self._last_path: str | None = None
        """The file that a SEARCH block or a hunk is about, if it names none."""
        self._may_be_cut: str | None = None
        """The file of the last block, if the fence that ended it may have been a part of the file."""

    def read(self, lines: Sequence[str], *, only_searches: bool = False) -> None:
        at, lead = 0, [""]
        while at < len(lines):
            line = lines[at]
            if _SEARCH.fullmatch(line):
                at, lead = self._read_search(lines, at, self._path_after(lead)), [""]
            elif not only_searches and (fence := _FENCE.fullmatch(line)):
                lead += [fence["before"].strip()] if fence["before"] else []
                self._require_not_cut(fence, lead[-1])
                body, at = _fenced(lines, at, fence)
                self._read_block(body, fence, lead)
                self.prose += lead[-1:]
                lead = [""]
            elif not only_searches and starts_diff(lines, at):
                end = end_of_unfenced_diff(lines, at, self._files.values())
                self.edits += read_diff(lines[at:end], self._path_after(lead))
                if end == len(lines):
                    _require_whole_hunk(self.edits[-1])
                at, lead = end, [""]
            else:
                self.prose.append(line.rstrip())
                at, lead = at + 1, [*lead[-5:], line.strip()] if line.strip() else lead

    def _mentioned(self, lead: Sequence[str]) -> str | None:
        """The file in the sentence before a block, or else in a heading above that."""
        for line in reversed(lead):
            may_be_a_sentence = line == lead[-1] or _HEADING.match(line)
            if path := self._labels.alone(line) or (may_be_a_sentence and self._labels.mentioned(line)):
                return path
        return None

    def _path_after(self, lead: Sequence[str], label: str | None = None) -> str | None:
        mentioned = self._mentioned(lead)
        mentioned = mentioned if mentioned and self._labels.is_like_a_file(mentioned) else None
        self._last_path = label or self._labels.alone(lead[-1]) or mentioned or self._last_path
        return self._last_path

    def _require_not_cut(self, fence: re.Match[str], line_before: str) -> None:
        is_labelled = self._labels.is_file(self._labels.alone(line_before))
        if self._may_be_cut and not (fence["info"].strip() or is_labelled):
            raise Refused(
                f"it is not clear which fence ends {self._may_be_cut}, since that file may hold fences of its own. "
                "Put it in a fence of four or more backticks."
            )

    def _read_block(self, body: list[str], fence: re.Match[str], lead: Sequence[str]) -> None:
        info, labels = fence["info"].strip(), self._labels
        label, language = labels.in_fence(info) or labels.alone(lead[-1]), re.split(r"[\s:]", info)[0].lower()
        first = next((at for at, line in enumerate(body) if line), None)
        is_diff = first is not None and (language in ("diff", "patch", "udiff") or starts_diff(body, first))
        self._may_be_cut = None
        if any(map(_SEARCH.fullmatch, body)):
            self._path_after(lead, label)
            self.read(body, only_searches=True)
            return
        if is_diff and not (str(label).endswith((".diff", ".patch")) and labels.is_file(label)):
            require_no_other_edit((line for line in body if line.startswith(("*** ", "<<<<"))), ())
            if not (edits := read_diff(body, self._path_after(lead, label))):
                raise Refused(f"its diff has no line that starts with + or -. {HOW_TO_ANSWER}")
            self.edits += edits
            edit = edits[-1]
        else:
            top = body[0].strip() if body else ""
            if not label and top in labels.known:
                label, body = top, body[1:]
            in_comment = labels.alone(top) if top.startswith(("# ", "//")) else None
            edit = FileEdit(label or in_comment or self._mentioned(lead), language=language)
            # A comment that serves as the label, or that would break the file, is no part of it.
            is_label = not label and not any(top in text for text in self._files.values())
            if in_comment and (is_label or in_comment.endswith(".json") or "".join(body[1:2]).startswith("#!")):
                body = body[1:]
            edit.text = "".join(f"{line}\n" for line in body)
            (self.edits if label else self.blocks).append(edit)
        path = edit.path or (next(iter(labels.known)) if len(labels.known) == 1 else "")
        in_a_string = any((edit.text or "").count(quote) % 2 for quote in ('"""', "'''", "`"))
        holds_fences = is_prose(path) or f"\n{fence['fence']}" in self._files.get(path, "") or in_a_string
        if holds_fences and len(fence["fence"]) == len("```") and (edit.hunks or label or not self.edits):
            self._may_be_cut = path or "the file"

    def _read_search(self, lines: Sequence[str], start: int, path: str | None) -> int:
        end = next((at for at in range(start, len(lines)) if _REPLACE.fullmatch(lines[at])), start)
        body = [line.removeprefix(MARK).removesuffix("\r") for line in lines[start + 1 : end]]
        dividers = [at for at, line in enumerate(body) if _DIVIDER.fullmatch(line)]
        if not dividers or any(map(_SEARCH.fullmatch, body)):
            raise Refused("a SEARCH block needs one line of =======, and then a line of >>>>>>> REPLACE.")
        # A divider is as long as the marker above it, if any is.
        width = len(lines[start]) - len(lines[start].lstrip("<-"))
        dividers = [at for at in dividers if len(body[at].strip()) == width] or dividers
        self.edits.append(FileEdit(path, search=[(body[:at], body[at + 1 :]) for at in dividers]))
        return end + 1


def _require_whole_hunk(edit: FileEdit) -> None:
    old, new = (edit.hunks[-1].lines_to_come if edit.hunks else None) or (0, 0)
    if new > max(old, 0) and "".join(sign for sign, _ in edit.hunks[-1].lines[-1:]) != " ":
        raise Refused("its last hunk has fewer lines than its @@ line says, so the answer may have been cut off.")


def _fenced(lines: Sequence[str], start: int, opening: re.Match[str]) -> tuple[list[str], int]:
    """The lines inside a fence, and where to read on. A fence within it is indented, or is closed in its turn."""
    margin, inner, in_search = opening["indent"], 0, False
    for at in range(start + 1, len(lines)):
        line = lines[at].removeprefix(margin).rstrip()
        in_search = bool(_SEARCH.fullmatch(line)) or (in_search and not _REPLACE.fullmatch(line))
        if line.startswith(opening["fence"]) and not in_search and (fence := _FENCE.fullmatch(line)):
            if fence["fence"] == opening["fence"]:
                inner += 1 if fence["info"] else -1
            if inner < 0:
                return [each.removeprefix(margin) for each in lines[start + 1 : at]], at + 1
    # Half a file would be blamed for breaking every test.
    raise Refused("a fenced block is never closed, so the answer may have been cut off. Give a shorter edit.")
