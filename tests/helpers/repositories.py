"""A small repository whose code and test runner are shell scripts, which cost far less to start than pytest."""

import feedback_lab

STUB = "double() {\n  echo $1\n}\n\nhalf() {\n  echo $1\n}\n"
DOUBLED = STUB.replace("echo $1", "echo $(($1 * 2))", 1)
GOOD = DOUBLED.replace("echo $1", "echo $(($1 / 2))")
NO_BUILD = "double() {\nhalf() {\n"
FIX_HALF = "<<<<<<< SEARCH\n  echo $1\n=======\n  echo $(($1 / 2))\n>>>>>>> REPLACE"
TESTS = ["tests/calc::double", "tests/calc::half", "tests/calc::zero"]

# Code under test can name tests in SKIP and HIDE, as real code can reach its runner.
RUNNER = r"""
. ./calc.sh
check() {
  case " $HIDE " in *" $1 "*) return;; esac
  got=$($2); mark=""
  case " $SKIP " in *" $1 "*) mark="<skipped/>"; got=$3;; esac
  if [ "$got" != "$3" ]; then
    mark="<failure message=\"$2 gave $got, not $3\"/>"; status=1; echo "FAILED $1: $2 gave $got, not $3"
  fi
  cases="$cases<testcase classname=\"calc\" name=\"$1\">$mark</testcase>"
}
check zero "double 0" 0
check double "double 2" 4
check half "half 7778" 3889
echo "<testsuite>$cases</testsuite>" > junit.xml
echo "ran $PWD/run.sh in 0.$$s"
exit ${status:-0}
"""


def block(text, path=""):
    return f"{path}\n```\n{text}```".lstrip()


def calc_task(lab, stub=STUB, **keys):
    lab.write("repo/calc.sh", stub)
    lab.write("repo/run.sh", RUNNER)
    task = {"id": "calc", "prompt": "Mend it.", "workspace": "repo", "editable": ["calc.sh"], "command": "sh run.sh"}
    return {key: value for key, value in (task | {"junit": "junit.xml"} | keys).items() if value is not None}


def saying(*answers):
    """An actor that gives these answers in turn."""
    left = iter(answers)
    return lambda messages: next(left)


def run(task, actor, out="out", **settings):
    settings = {"critics": ["diagnostics"], "independent": False, **settings}
    return feedback_lab.run(feedback_lab.Experiment([task], {"m": actor}, **settings), out)


def attempts(task, *answers, **settings):
    [episode] = run(task, saying(*answers), k=len(answers), **settings).episodes()
    assert episode.error is None
    return episode.attempts


def met(attempt):
    return [name.rpartition("::")[2] for name, satisfied in attempt.requirements.items() if satisfied]
