"""The built-in kinds of check, by the key that names each in a task. Their wording reaches prompts."""

from feedback_lab.agents.framework import OwnValidation
from feedback_lab.agents.instructor_client import Instructor
from feedback_lab.agents.pydantic_agent import PydanticAI
from feedback_lab.checks import text
from feedback_lab.checks.check import Kind
from feedback_lab.checks.ifeval import IFEval
from feedback_lab.checks.json_schema import JsonSchema
from feedback_lab.checks.pydantic_model import PydanticModel
from feedback_lab.checks.python_function import PythonFunction
from feedback_lab.checks.rubric.judge import Judge
from feedback_lab.checks.tool_calls import ExpectedCall, ValidCalls
from feedback_lab.coding.sandbox import Sandbox
from feedback_lab.coding.snippets.grader import PythonTests
from feedback_lab.coding.test_runs import RepositoryTests
from feedback_lab.types import MAX_CALLS, TEST, TEST_COMMAND


def built_in_checks(judge: Judge | None = None, sandbox: Sandbox | None = None) -> dict[str, Kind]:
    # Checks that are keys of the task itself become requirements in this order, so add new kinds at the end.
    return {
        "contains": text.Contains(),
        "not_contains": text.NotContains(),
        "equals": text.Equals(),
        "regex": text.Regex(),
        "min_words": text.Length("at least", "word"),
        "max_words": text.Length("at most", "word"),
        "json_schema": JsonSchema(),
        "python": PythonFunction(),
        "rubric": judge or Judge(),
        "ifeval": IFEval(),
        TEST: PythonTests(sandbox or Sandbox()),
        "min_chars": text.Length("at least", "character"),
        "max_chars": text.Length("at most", "character"),
        "pydantic": PydanticModel(),
        "pydantic_ai": OwnValidation(PydanticAI.of),
        "tool_call": ExpectedCall(),
        MAX_CALLS: ValidCalls(),
        "instructor": OwnValidation(Instructor.of),
        TEST_COMMAND: RepositoryTests(sandbox or Sandbox()),
    }
