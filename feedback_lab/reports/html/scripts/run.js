// The run's figures. Arms and tasks are positions in `run.arms` and `run.tasks`.

const { document } = globalThis;
export const run = JSON.parse(document.getElementById("data").textContent);
export const ALL_TASKS = run.tasks.map((_, task) => task);
export const ARM_OPTIONS = run.readingOrder.map((arm) => [
  run.arms[arm],
  run.independent[arm] ? `${run.arms[arm]} (no feedback)` : run.arms[arm],
]);

// With no name, the first arm to read other than `taken`. With an unknown name, -1.
export function armNamed(name, taken) {
  if (name === undefined) return run.readingOrder.find((arm) => arm !== taken) ?? taken;
  return run.arms.includes(name) ? run.arms.indexOf(name) : run.fullNames.indexOf(name);
}

export function outcomeOf(arm, task) {
  const count = (name) => run.outcomes[name][arm][task];
  return {
    finished: count("finished"),
    solved: count("solved"),
    solvedAt: count("solved_at"),
    regressions: count("regressions"),
    unfinished: count("unfinished"),
  };
}

// Positive where `a` solved the task more often than `b`, and 0 where either has no result.
export function advantage(a, b, task) {
  const [first, second] = [outcomeOf(a, task), outcomeOf(b, task)];
  return first.solved * second.finished - second.solved * first.finished;
}

export function hasTranscript(task) {
  return task < (run.chunkEnds.at(-1) ?? 0);
}
