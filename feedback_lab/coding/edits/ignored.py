"""Which of the new files that an agent leaves are no part of its answer."""

from collections.abc import Sequence
from pathlib import Path

from pathspec import GitIgnoreSpec

# What an agent leaves behind by running the tests or keeping notes.
_LEFT_BY_TOOLS = GitIgnoreSpec.from_lines(
    [
        *(".*", "node_modules", "/target", "/build", "/dist", "/coverage", "/htmlcov", "*.egg-info"),
        *("*.lock", "package-lock.json", "go.sum", "*.log", "*.pyc", "*.orig", "*.rej", "*.bak"),
    ]
)


class Ignored:
    """Follows every .gitignore in the folder as git does. Where none has a rule, what tools leave is ignored."""

    def __init__(self, folder: Path, editable: Sequence[str]) -> None:
        self._folder, self._editable = folder, editable
        self._rules: dict[tuple[str, bool], GitIgnoreSpec] = {}

    def __contains__(self, name: str) -> bool:
        folders = ["", *(name[: at + 1] for at, letter in enumerate(name) if letter == "/")]
        left_by_tools = False
        # Nothing brings back a file whose folder is ignored.
        for depth, path in enumerate([*folders[1:], name], 1):
            verdicts = (self._verdict(each, path.removeprefix(each)) for each in reversed(folders[:depth]))
            verdict = next((each for each in verdicts if each is not None), None)
            if verdict:
                return True
            if verdict is False or any(f"{rule}/".startswith(path) for rule in self._editable):
                left_by_tools = False
            elif _LEFT_BY_TOOLS.match_file(path if depth == 1 else f"inner/{path[len(folders[depth - 1]) :]}"):
                left_by_tools = True
        return left_by_tools

    def _verdict(self, folder: str, path: str) -> bool | None:
        """What the .gitignore in `folder` says of a path below it. A folder's path ends in a slash."""
        key = (folder, is_folder := path.endswith("/"))
        if key not in self._rules:
            file = self._folder / folder / ".gitignore"
            lines = file.read_text("utf-8-sig", errors="replace").splitlines() if file.is_file() else []
            # pathspec judges files. So a folder is judged as a file, by rules that are no longer for folders only.
            lines = [line.rstrip().removesuffix("/") for line in lines] if is_folder else lines
            self._rules[key] = GitIgnoreSpec.from_lines(filter(_is_valid, lines))
        return self._rules[key].check_file(path.removesuffix("/")).include


def _is_valid(line: str) -> bool:
    """Git passes over a pattern that it cannot read."""
    try:
        GitIgnoreSpec.from_lines([line])
    except ValueError:
        return False
    return True
