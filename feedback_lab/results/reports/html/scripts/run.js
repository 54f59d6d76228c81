// Reads the run that the page carries. Arms and tasks are positions in `run.arms` and `run.tasks`.

const { document } = globalThis;
export const run = JSON.parse(document.getElementById("data").textContent);
export const ALL_TASKS = run.tasks.map((_, task) => task);
export const ARM_OPTIONS = run.arms.map((label) => [label, label]);

function textOf(number) {
  if (number === null) return null;
  const entry = run.texts[number];
  return Array.isArray(entry) ? entry.map(textOf).join("") : entry;
}

// Without a valid name, the best arm other than `taken`.
export function armNamed(label, taken) {
  const candidates = [label, ...run.standings.map((arm) => arm.label).filter((each) => each !== run.arms[taken])];
  return run.arms.indexOf(candidates.find((each) => run.arms.includes(each)) ?? run.arms[0]);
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
  return task < run.transcripts.length;
}

export function episodesOf(arm, task) {
  const { rows, episodes } = run.transcripts[task];
  const requirements = rows.map((row) => ({ ...row, description: textOf(row.description) }));
  return episodes.filter((episode) => episode.arm === arm).map((episode) => unpackEpisode(episode, requirements));
}

function unpackEpisode(episode, requirements) {
  const attempts = [];
  for (const { passed, score, verdicts, answer, feedback, details, prompt, incidents } of episode.attempts) {
    const [number, before] = [attempts.length + 1, attempts.at(-1)];
    // The independent arm samples on after a pass, where a loop would have stopped.
    const revises = before && !attempts.some((each) => each.passed);
    const marks = requirements.map(({ heldOut }, row) => {
      if (episode.broke.some((each) => each.attempt === number && each.row === row)) return "broke";
      if (revises && !heldOut && verdicts[row] === "1" && before.verdicts[row] === "0") return "fixed";
      return { 1: "met", 0: "unmet" }[verdicts[row]] ?? "ungraded";
    });
    attempts.push({
      ...{ number, before, passed, score, verdicts, marks, incidents },
      answer: textOf(answer),
      feedback: textOf(feedback),
      details: new Map(details.map(({ name, text }) => [textOf(name), textOf(text)])),
      prompt: prompt.map(({ role, text }) => ({ role, text: textOf(text) })),
      // Equal texts have equal numbers, so this tells whether two arms took the same step.
      identity: JSON.stringify([before?.feedback, prompt, answer, passed, score, marks]),
    });
  }
  return { ...episode, requirements, attempts };
}
