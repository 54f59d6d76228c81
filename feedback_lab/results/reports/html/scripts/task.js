// One task under one arm, and what any view of a single task needs.

import { address, element, link } from "./elements.js";
import { attemptView, endingView, gridView, outcomeBadges, regressionBadge } from "./episode.js";
import { armNamed, episodesOf, hasTranscript, outcomeOf, run } from "./run.js";
import { filteredTasks, TASK_FILTERS } from "./task-list.js";

// The way back to a list, and to this task's neighbours in it.
export function taskTrail(place, listView, tasks) {
  const list = { ...place, view: listView, task: undefined, repeat: undefined, attempt: undefined };
  const at = tasks.indexOf(run.tasks.indexOf(place.task));
  const step = (text, task) =>
    at >= 0 && task !== undefined && link({ ...list, view: place.view, task: run.tasks[task] }, text);
  const steps = [link(list, "← Task list"), step("Previous task", tasks[at - 1]), step("Next task", tasks[at + 1])];
  return element("nav", { class: "trail", "aria-label": "Tasks" }, steps);
}

export function missingTranscript(name) {
  if (!run.tasks.includes(name)) return element("p", { class: "notice" }, "This run has no such task.");
  if (hasTranscript(run.tasks.indexOf(name))) return null;
  const quoted = /^[\w./:-]+$/.test(name) ? name : `'${name.replaceAll("'", "'\\''")}'`;
  const command = element("code", {}, `feedback-lab show DIR ${quoted}`);
  return element("p", { class: "notice" }, "This task’s transcripts were left out. Read them with ", command);
}

export function taskPrompt(episodes) {
  const prompt = episodes.find((episode) => episode.attempts.length)?.attempts[0].prompt.at(-1);
  return (
    prompt &&
    element("div", { class: "text task-prompt", tabindex: 0, role: "region", "aria-label": "Task" }, prompt.text)
  );
}

export function taskView(asked) {
  const [arm, task] = [armNamed(asked.arm), run.tasks.indexOf(asked.task)];
  const place = { ...asked, arm: run.arms[arm], repeat: undefined, attempt: undefined };
  const heading = [
    taskTrail(place, "tasks", filteredTasks(place, TASK_FILTERS, arm).tasks),
    element("h2", {}, "Task ", place.task),
  ];
  const missing = missingTranscript(place.task);
  if (missing) return [heading, missing];
  const episodes = episodesOf(arm, task);
  const episodeView = (episode) =>
    element(
      "section",
      { class: "episode" },
      element("h3", {}, place.arm, episodes.length > 1 && `, repeat ${episode.repeat}`),
      gridView(episode, (attempt) => ({ ...place, repeat: episode.repeat, attempt })),
      episode.attempts.map((attempt) => attemptView(episode, attempt)),
      endingView(episode),
    );
  const shown = episodes.length
    ? episodes.map(episodeView)
    : element("p", { class: "notice" }, "This arm did not run this task.");
  return [
    heading,
    taskPrompt(episodes),
    element("div", { class: "with-arms" }, element("div", {}, shown), armsOnTask(place, arm, task)),
  ];
}

function armsOnTask(place, current, task) {
  const item = (label, arm) => {
    const outcome = outcomeOf(arm, task);
    const beside = { view: "pair", a: place.arm, b: label, task: place.task };
    return element(
      "li",
      {},
      element("a", { href: address({ ...place, arm: label }), "aria-current": arm === current && "true" }, label),
      element("div", {}, outcomeBadges(outcome), regressionBadge(outcome), arm !== current && link(beside, "compare")),
    );
  };
  return element(
    "aside",
    {},
    element("h3", { class: "eyebrow" }, "Every arm on this task"),
    element("ul", {}, run.arms.map(item)),
  );
}
