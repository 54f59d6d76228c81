"""The public data sets, read from a path or from Hugging Face."""

from feedback_lab.tasks.datasets import codeeval_pro, ifeval, polyglot, rubrics
from feedback_lab.tasks.datasets.dataset import Dataset

DATASETS: dict[str, Dataset | polyglot.Polyglot] = {
    "humaneval-pro": codeeval_pro.HUMANEVAL_PRO,
    "mbpp-pro": codeeval_pro.MBPP_PRO,
    "advancedif": rubrics.ADVANCEDIF,
    "clbench-dkr": rubrics.DOMAIN_KNOWLEDGE,
    "clbench-rsa": rubrics.RULE_SYSTEMS,
    "healthbench": rubrics.HEALTHBENCH,
    "researchrubrics": rubrics.RESEARCHRUBRICS,
    "ifeval": ifeval.IFEVAL,
    "polyglot": polyglot.Polyglot(),
}
