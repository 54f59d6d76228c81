"""Finds the user's interpreters, compilers and test runners, and what each must read, without its credentials."""

import hashlib
import os
import re
import shutil
import site
import subprocess
import sys
import tomllib
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path

from feedback_lab.coding.sandbox.pool import passed_on
from feedback_lab.errors import InputError
from feedback_lab.support.secrets import secrets_in

# Looked for even if a command does not name them, since a script or a Makefile may start them.
_COMMON_TOOLS = (
    *("python", "python3", "pytest", "node", "npm", "npx", "yarn", "pnpm", "deno", "bun", "cargo", "rustc", "go"),
    *("java", "javac", "mvn", "cc", "c++", "gcc", "g++", "clang", "make", "cmake", "ninja", "ruby", "perl"),
)
_SYSTEM_PATH = ("/usr/local/bin", "/usr/bin", "/bin")
_SYSTEM_FILES = (
    *("usr/include", "usr/local/include", "usr/local/share", "usr/*-linux-gnu", "etc/java*", "etc/python3*"),
    *("etc/passwd", "etc/group", "etc/nsswitch.conf", "etc/hosts", "etc/os-release", "etc/timezone", "etc/perl"),
    *("etc/ld.so.conf*", "etc/ssl/openssl.cnf", "etc/ssl/certs", "etc/pki/tls/openssl.cnf", "etc/crypto-policies"),
    *("etc/maven/m2.conf", "etc/maven/logging", "etc/maven/toolchains.xml"),
    "sys/fs/cgroup",
)
# Cargo and Maven fail if they cannot read these. They stay hidden all the same if they may hold a credential.
_SYSTEM_SETTINGS = (Path("/etc/gitconfig"), Path("/etc/maven/settings.xml"))
_CREDENTIAL = re.compile(r"://[^/\s]*@|header|passw|passphrase|secret|token", re.IGNORECASE)
_PARTS_OF_AN_INSTALLATION = (
    *("bin", "lib", "lib64", "libexec", "include", "share", "*-linux-gnu"),
    *("pyvenv.cfg", "ssl/openssl.cnf", "ssl/*cert.pem"),
)
# Go, Java and Maven keep their parts under names of their own, in a folder that holds nothing else.
_MARKS_OF_A_TOOLS_OWN_FOLDER = ("pkg/tool", "lib/modules", "bin/m2.conf")
_VERSION_FILES = (".python-version", ".node-version", ".ruby-version", ".go-version", ".tool-versions", "mise.toml")
_PASSED_ON = ("LD_LIBRARY_PATH", "JAVA_HOME", "GOROOT", "RUSTUP_TOOLCHAIN", "RUSTFLAGS", "CC", "CXX", "CFLAGS")
_PROBE = "import sys; print(sys.version_info >= (3, 9)); print(sys.executable)"
_FIX = 'Set python = "/path/to/python" under [sandbox], or remove it to use the running interpreter.'


class Toolchains:
    def __init__(self, python: str, names: Iterable[str], workspace: Path) -> None:
        """Finds the tools called `names`, and the common ones. Those beside `python` come first."""
        names = [name for name in names if not name.startswith(".")]
        folders = [str(Path(python).parent), *os.environ.get("PATH", "").split(os.pathsep), *_SYSTEM_PATH]
        folders = [folder for folder in dict.fromkeys(folders) if Path(folder).is_absolute()]
        places = {(folders.index(folder), folder) for folder in (folders[0], *_SYSTEM_PATH)}
        found = {}
        for name in dict.fromkeys((python, *names, *_COMMON_TOOLS)):
            for rank, folder in enumerate(folders):
                if program := _program(name, folder, workspace):
                    found[name] = program
                    places |= set() if "/" in name else {(rank, str(program.parent))}
                    break
        self.path = list(dict.fromkeys(folder for _, folder in sorted(places)))
        """PATH, with the real programs' folders in place of version managers' shims."""
        self.programs = [program.resolve() for program in found.values()]
        """Files that change when a tool is upgraded."""
        self.stores: list[tuple[Path, str]] = []
        """Where tools keep downloads outside a workspace: a folder, and a pattern for its entries."""
        self.environment = passed_on(*_PASSED_ON)
        self.readable = {path for program in found.values() for path in _needs(program)}
        self.readable.update(_system_files(), Path(sys.base_prefix).glob("lib/python3*"))
        if packages := list(Path(site.getuserbase()).glob("lib/python3*")):
            self.readable.update(packages)
            self.environment["PYTHONUSERBASE"] = site.getuserbase()
        if "cargo" in found or "rustc" in found:
            self._add_rust(is_needed="cargo" in names)
        if "go" in found and (modules := _go_modules(found["go"])):
            self._add_store(Path(modules), "cache/download/*", GOMODCACHE=modules)
        if "java" in found:
            if home := os.environ.get("JAVA_HOME"):
                self.readable.update(_needs(Path(home, "bin", "java")))
            repository = Path.home() / ".m2" / "repository"
            self._add_store(repository, "*", MAVEN_OPTS=f"-Dmaven.repo.local={repository}")
        private = (Path.home().resolve(), workspace)
        self.readable = {p for p in self.readable if not any(own.is_relative_to(p.resolve()) for own in private)}

    def _add_store(self, folder: Path, entries: str, **environment: str) -> None:
        self.readable.add(folder)
        self.stores.append((folder, entries))
        self.environment |= environment

    def _add_rust(self, is_needed: bool) -> None:
        # The real folders, since cargo builds a dependency again if the path of its source changes.
        cargo = Path(os.environ.get("CARGO_HOME") or Path.home() / ".cargo")
        rustup = Path(os.environ.get("RUSTUP_HOME") or Path.home() / ".rustup")
        self.environment |= {"CARGO_HOME": str(cargo), "RUSTUP_HOME": str(rustup), "RUSTC_WRAPPER": ""}
        self._add_store(cargo / "registry", "cache/*/*")
        self._add_store(cargo / "git", "db/*")
        self.readable |= {cargo / "bin", rustup / "toolchains", rustup / "settings.toml"}
        self.programs += [*sorted(rustup.glob("toolchains/*/bin/rustc")), *rustup.glob("settings.toml")]
        for file in (cargo / "config.toml", cargo / "config"):
            with suppress(OSError, ValueError):
                settings = tomllib.loads(text := file.read_text())
                if not re.search(r"\btoken\s*=", text) and not any(secrets_in(settings)):
                    self.readable.add(file)
                elif is_needed:
                    raise InputError(
                        f"cargo must read {file}, but it holds a credential, which an answer could then read too. "
                        f"Move the credential to {cargo / 'credentials.toml'}."
                    )
                if "target-dir" in settings.get("build", {}):
                    self.environment["CARGO_TARGET_DIR"] = "target"


def find_python(python: str | None) -> str:
    """The real program behind a name, since a version manager's shim needs the user's environment."""
    if python is None:
        return sys.executable
    found = shutil.which(Path(python).expanduser())
    if found is None:
        raise InputError(f"the sandbox's interpreter {python} does not exist or is not executable. {_FIX}")
    try:
        *_, recent, executable = ask([found, "-c", _PROBE]).splitlines()
    except (OSError, ValueError):
        raise InputError(f"the sandbox's interpreter {python} does not run Python. {_FIX}") from None
    if recent != "True":
        raise InputError(f"the sandbox's interpreter {python} is not Python 3.9 or later. {_FIX}")
    return executable


def fingerprint(version: str, search_path: Iterable[str], readable: Iterable[str]) -> str:
    """Changes with the interpreter, its packages, the files that tests may read, and the sandbox's code."""
    facts: list[object] = [version]
    for folder in map(Path, search_path):
        with suppress(OSError):
            if folder.name in ("site-packages", "dist-packages"):
                # A package's version is in the name of its metadata folder. A lone module has none.
                entries = sorted(entry for entry in folder.iterdir() if entry.name != "__pycache__")
                facts += [_stamp(entry) if entry.suffix == ".py" else entry.name for entry in entries]
    for path in map(Path, readable):
        files = [file for file in (path, *sorted(path.rglob("*"))) if file.is_file()]
        facts += [_stamp(file) for file in files if file.suffix != ".pyc"]
    for part in "guards", "worker":
        facts += [file.read_bytes() for file in sorted(Path(__file__).with_name(part).glob("*.py"))]
    return hashlib.sha256(repr(facts).encode()).hexdigest()


def site_packages(python: str) -> list[Path]:
    return sorted(Path(python).parent.parent.glob("lib/python3*/site-packages"))


def editable_folders(python: str, workspace: Path) -> list[Path]:
    """The folders of the workspace that an editable install imports from, relative to the workspace."""
    found = []
    for folder in site_packages(python):
        for file in sorted((*folder.glob("*.pth"), *folder.glob("__editable__*finder.py"))):
            text = file.read_text(errors="replace")
            if file.suffix == ".pth":
                found += [Path(line) for line in text.splitlines() if line.startswith("/")]
            else:
                found += [Path(package).parent for package in re.findall(r"': '(/[^']+)'", text)]
    return [path.resolve().relative_to(workspace) for path in found if path.resolve().is_relative_to(workspace)]


def _stamp(file: Path) -> tuple[str, int, int]:
    status = file.stat()
    return file.name, status.st_size, status.st_mtime_ns


def _program(name: str, folder: str, workspace: Path) -> Path | None:
    program = Path(folder, name)
    if not os.access(program, os.X_OK) or not program.is_file():
        return None
    if program.parent.name == "shims" or program.resolve().name == "volta-shim":
        places = (workspace, *workspace.parents)
        pinned = next((place for place in places if any(os.path.lexists(place / f) for f in _VERSION_FILES)), None)
        return _behind_shim(program, pinned or Path("/"))
    return program


@cache
def _behind_shim(shim: Path, folder: Path) -> Path | None:
    """A shim needs the user's home and settings. Its manager is named by its folder, as in ~/.pyenv/shims."""
    root = shim.parent.parent
    search = os.pathsep.join((str(root / "bin"), str(root / "libexec"), os.environ.get("PATH", "")))
    with suppress(OSError):
        if manager := shutil.which(root.name.lstrip("."), path=search):
            program = Path(ask([manager, "which", shim.name], folder))
            return program if program.is_file() else None
    return None


def ask(words: list[str], folder: Path | None = None) -> str:
    """What one of the user's own tools prints. If it fails, this raises OSError with its complaint."""
    try:
        reply = subprocess.run(words, cwd=folder, stdin=subprocess.DEVNULL, capture_output=True, timeout=60)
    except subprocess.SubprocessError as error:
        raise OSError(error) from None
    if reply.returncode:
        raise OSError(" ".join(reply.stderr.decode(errors="replace").split())[:300])
    return os.fsdecode(reply.stdout).strip()


def _needs(program: Path, depth: int = 0) -> Iterator[Path]:
    """The program, its installation, and those of the links and interpreters that it leads to."""
    program = program.parent.resolve() / program.name
    yield program
    prefix = program.parent.parent
    if "node_modules" in program.parts:
        yield Path(*program.parts[: program.parts.index("node_modules") + 1])
    elif program.parent.name == "bin" and not _is_shared(prefix):
        if any((prefix / mark).exists() for mark in _MARKS_OF_A_TOOLS_OWN_FOLDER):
            yield prefix
        yield from (path for part in _PARTS_OF_AN_INSTALLATION for path in prefix.glob(part))
    leads_to = []
    with suppress(OSError):
        if program.is_symlink():
            leads_to.append(program.parent / program.readlink())
        else:
            with program.open("rb") as file:
                leads_to += [Path(os.fsdecode(path)) for path in re.findall(rb"\A#! *(/\S+)", file.read(256))]
        # A virtual environment may hold a copy of its interpreter instead of a link.
        settings = (prefix / "pyvenv.cfg").read_text(errors="replace")
        leads_to += [Path(home, "python3") for home in re.findall(r"^home *= *(.+)", settings, re.MULTILINE)]
    for path in leads_to if depth < 8 else ():
        yield from _needs(path, depth + 1)


def _is_shared(prefix: Path) -> bool:
    """The system's folders are listed elsewhere, and those of the home hold more than tools."""
    home = Path.home().resolve()
    return prefix in (Path("/"), Path("/usr"), Path("/usr/local"), home, home / ".local")


@cache
def _system_files() -> list[Path]:
    found = [path for pattern in _SYSTEM_FILES for path in Path("/").glob(pattern)]
    for file in _SYSTEM_SETTINGS:
        with suppress(OSError, ValueError):
            if not _CREDENTIAL.search(re.sub(r"(?s)<!--.*?-->", "", file.read_text())):
                found.append(file)
    return found


@cache
def _go_modules(go: Path) -> str:
    with suppress(OSError):
        return ask([str(go), "env", "GOMODCACHE"], Path("/"))
    return ""
