"""The protocol in words: a Seq@K figure means something only beside it."""

from collections.abc import Mapping
from typing import cast

from feedback_lab.analysis.schema import Report, Spent
from feedback_lab.models.model import ModelDescription
from feedback_lab.store.manifest import RunProtocol, Settings
from feedback_lab.support.text import dollars, plural, shortened

_NOT_RECORDED = "not recorded in the imported log"
_TASK_FACTS = ("source", "count", "flagged", "keep_flagged", "hold_out")


def protocol_lines(report: Report) -> list[tuple[str, str]]:
    protocol = report["protocol"]
    tasks = protocol["tasks"]
    chosen = _settings({key: value for key, value in tasks.items() if key not in _TASK_FACTS})
    held = f"; {tasks['hold_out']:.0%} of requirements held out" if tasks.get("hold_out") else ""
    attempts = f"K = {protocol['k']}, {'up to ' * ('max_repeats' in protocol)}{plural(protocol['repeats'], 'repeat')}"
    if protocol["sequential"] and "live" in report:
        attempts += "; each task is a request of a live test, so intervals are sequential and over users"
    elif protocol["sequential"]:
        attempts += "; stopped by a sequential test, so intervals are sequential"
    units = {"deadline": "{:g} s", "max_cost": "${:g}"}
    if limits := [units[name].format(value) for name, value in protocol.get("limits", {}).items()]:
        attempts += f"; at most {' and '.join(limits)} an episode"
    if "first_answers" in protocol:
        attempts += f"; first answers from {protocol['first_answers']}"
    lines = [("Tasks", f"{tasks['count']:,} from {tasks['source']}{chosen}{held}"), ("Attempts", attempts)]
    if "imported" in protocol:
        return [*lines, ("Verifier, feedback, history, decoding", _NOT_RECORDED)]
    layout = "as chat turns" if protocol["layout"] == "chat" else "in one user message"
    horizon = "with" if protocol["horizon"] else "no"
    return [
        *lines,
        ("Verifier", _verifier(protocol)),
        ("Feedback", _components(protocol["feedback"])),
        ("History", f"{_components(protocol['history'])}; {layout}, {horizon} horizon note"),
        *(("Design", _design(name, settings)) for name, settings in protocol.get("designs", {}).items()),
        *(("Model", _model(model, name)) for name, model in protocol["models"].items()),
        ("Spent", spent_text(report["spent"])),
    ]


def _design(name: str, settings: Settings) -> str:
    texts = {key: f'"{shortened(str(settings[key]), 40)}"' for key in ("revise_note", "system") if key in settings}
    return name + _settings(settings | texts)


def _verifier(protocol: RunProtocol) -> str:
    verifier = protocol["verifier"]
    parts = [", ".join(verifier["checks"])]
    parts += [f"{verifier['rule']} rule"] if verifier["rule"] else []
    parts += [protocol["sandbox"]] if protocol["sandbox"] else []
    # The sandbox's phrase has said what the settings of "tests" would.
    parts += [
        name + _settings(table) for name, table in verifier.items() if isinstance(table, dict) and name != "tests"
    ]
    return "; ".join(parts)


def _components(components: Mapping[str, Settings]) -> str:
    return ", ".join(
        name + _settings({key: v for key, v in settings.items() if (key, v) != ("type", name) and key != "blind"})
        for name, settings in components.items()
    )


def _model(model: ModelDescription, name: str | None = None) -> str:
    label = model["id"] if name in (None, model["id"]) else f"{name} = {model['id']}"
    endpoint = f" at {model['endpoint']}" if "endpoint" in model else ""
    return f"{label}{endpoint}{_settings(model['decoding']) or ' (default decoding)'}"


def _settings(settings: Settings) -> str:
    def words(key: str, value: object) -> str:
        if key == "model" and isinstance(value, dict):
            return _model(cast(ModelDescription, value))
        if isinstance(value, bool):
            value = str(value).lower()
        if isinstance(value, list):
            value = " ".join(map(str, value[:8])) + " ..." * (len(value) > 8)
        return str(value) if key in ("type", "prompt") else f"{key} {value}"

    return f" ({', '.join(words(key, value) for key, value in settings.items())})" if settings else ""


def spent_text(spent: Spent) -> str:
    cost = "cost unknown" if spent["cost"] is None else dollars(spent["cost"])
    tokens = f"{spent['input_tokens']:,} tokens in and {spent['output_tokens']:,} out"
    return f"{plural(int(spent['calls']), 'call')}, {tokens}, {cost}"
