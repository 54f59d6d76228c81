"""Fails if modules of the package import each other in a circle. Imports within functions and for types count too."""

import sys
from graphlib import CycleError, TopologicalSorter

import grimp

graph = grimp.build_graph("feedback_lab", cache_dir=None)
try:
    TopologicalSorter({module: graph.find_modules_directly_imported_by(module) for module in graph.modules}).prepare()
except CycleError as error:
    sys.exit("These modules import each other in a circle:\n  " + "\n  ".join(reversed(error.args[1])))
