"""HumanEval Pro and MBPP Pro: a base problem, and a harder one that builds on its solution."""

from feedback_lab.support.files import Layout, Record
from feedback_lab.support.values import as_filled_text, as_name
from feedback_lab.tasks.datasets.dataset import Dataset, Settings
from feedback_lab.types import Task

_PARTS = ("raw_problem", "raw_solution", "new_problem", "new_solution")
_LAYOUT = Layout(required=("id", *_PARTS, "test_code"))
_PROMPT = """\
Solve these two Python problems. The second builds on the first, so its solution can call the first one's.

Problem 1:
```python
{first}
```

Problem 2:
```python
{second}
```

Reply with one Python code block that holds both complete solutions and the imports they need. \
Keep the given names and signatures."""


def _task(record: Record, settings: Settings) -> Task:
    parts = [record.need(key, as_filled_text) for key in _PARTS]
    return Task(
        record.need("id", as_name),
        _PROMPT.format(first=parts[0].strip("\n"), second=parts[2].strip("\n")),
        tests=record.need("test_code", as_filled_text),
        reference="".join(part if part.endswith("\n") else f"{part}\n" for part in parts),
    )


HUMANEVAL_PRO = Dataset("CodeEval-Pro/humaneval-pro", {}, _LAYOUT, _task)
MBPP_PRO = Dataset("CodeEval-Pro/mbpp-pro", {}, _LAYOUT, _task)
