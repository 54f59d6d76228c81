"""Downloads from Hugging Face, through its own cache and with its own settings, such as HF_TOKEN."""

from pathlib import Path, PurePosixPath

from feedback_lab.errors import InputError

_PREFERRED_SUFFIXES = (".jsonl", ".json", ".csv", ".parquet")


def download(repository: str, file: str | None) -> list[Path]:
    """`file`, or without one the repository's data files."""
    from huggingface_hub import hf_hub_download

    try:
        names = [file] if file else _data_files(_list_files(repository))
        paths = [Path(hf_hub_download(repository, name, repo_type="dataset")) for name in names]
    except Exception as error:  # The hub's faults share no base class with those of its HTTP client.
        reason = str(error).strip().partition("\n")[0]
        raise InputError(
            f"cannot download {repository} from Hugging Face: {type(error).__name__}: {reason}\n"
            "If it is gated, accept its terms there and set HF_TOKEN. Or name a copy with `path`."
        ) from error
    if not paths:
        raise InputError(f"{repository} on Hugging Face has no data file. Name a copy with `path` in the tasks table.")
    return paths


def _list_files(repository: str) -> list[str]:
    from huggingface_hub import list_repo_files, snapshot_download

    try:
        return list_repo_files(repository, repo_type="dataset")
    except Exception as unreachable:
        # A run that once downloaded its tasks can be continued or replayed without the network.
        try:
            folder = Path(snapshot_download(repository, repo_type="dataset", local_files_only=True))
        except OSError:
            raise unreachable from None
        return [path.relative_to(folder).as_posix() for path in folder.rglob("*")]


def _data_files(names: list[str]) -> list[str]:
    files = [PurePosixPath(name) for name in sorted(names) if not name.startswith((".", "dataset_info"))]
    for suffix in _PREFERRED_SUFFIXES:
        if matching := [str(file) for file in files if file.suffix == suffix]:
            return matching
    return []
