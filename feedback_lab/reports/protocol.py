"""How a run was set up, in words: a Seq@K figure means something only beside that."""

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
    attempts = f"up to K = {protocol['k']}"
    if protocol["repeats"] > 1:
        attempts += f", and each task is run {'up to ' * ('max_repeats' in protocol)}{protocol['repeats']} times"
    if protocol["sequential"] and "live" in report:
        attempts += "; each task is a live request, so the intervals are over users, and hold however often you look"
    elif protocol["sequential"]:
        attempts += "; the run could stop early, so the intervals are the wider, sequential kind"
    units = {"deadline": "{:g} s", "max_cost": "${:g}"}
    if limits := [units[name].format(value) for name, value in protocol.get("limits", {}).items()]:
        attempts += f"; at most {' and '.join(limits)} a task"
    if "first_answers" in protocol:
        attempts += f"; first answers from {protocol['first_answers']}"
    lines = [("Tasks", f"{tasks['count']:,} from {tasks['source']}{chosen}{held}"), ("Attempts", attempts)]
    if "imported" in protocol:
        return [*lines, ("Checks, critics, histories, models", _NOT_RECORDED)]
    layout = "as chat turns" if protocol["layout"] == "chat" else "in one user message"
    horizon = "; the model is told how many attempts it has" * bool(protocol["horizon"])
    return [
        *lines,
        ("Checks", _verifier(protocol)),
        ("Critics", _components(protocol["feedback"])),
        ("Histories", f"{_components(protocol['history'])}; sent {layout}{horizon}"),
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
    return f"{label}{endpoint}{_settings(model['decoding']) or ' (default settings)'}"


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
