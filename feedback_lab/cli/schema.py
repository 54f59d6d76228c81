"""The `schema` command."""

from argparse import Namespace

from feedback_lab.cli.status import DONE
from feedback_lab.experiment.schema import schema_text


def schema(arguments: Namespace) -> int:
    print(schema_text(), end="")
    return DONE
