"""Language detection by langdetect, as in IFEval's own grader, but with the same result on every run."""

from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any

from feedback_lab.support.values import as_choice


def as_language(value: object) -> str:
    return as_choice(value, [profile.name for profile in _profiles()])


def detect_language(text: str) -> str | None:
    """None for text without letters."""
    detector = _factory().create()
    detector.append(text)
    try:
        return str(detector.detect())
    except import_module("langdetect").LangDetectException:
        return None


@cache
def _profiles() -> list[Path]:
    # Sorted, since the order of the profiles changes how probabilities round.
    return sorted(Path(import_module("langdetect").PROFILES_DIRECTORY).iterdir())


@cache
def _factory() -> Any:
    factory = import_module("langdetect").DetectorFactory()
    factory.load_json_profile([profile.read_text(encoding="utf-8") for profile in _profiles()])
    factory.set_seed(0)
    return factory
