// Two arms: the tasks where they disagree, and one task from the attempt where they fork.

import { element, folded, menu, plural } from "./elements.js";
import { attemptView, endingView, gridView, outcomeBadges } from "./episode.js";
import { advantage, ARM_OPTIONS, armNamed, episodesOf, run } from "./run.js";
import { missingTranscript, taskPrompt, taskTrail } from "./task.js";
import { filteredTasks, taskList } from "./task-list.js";

const { d3 } = globalThis;
const PAIR_FILTERS = new Map([
  ["disagree", ["Where they disagree", (a, b, task) => advantage(a, b, task)]],
  ["a", ["Where A did better", (a, b, task) => advantage(a, b, task) > 0]],
  ["b", ["Where B did better", (a, b, task) => advantage(a, b, task) < 0]],
  ["all", ["All", () => true]],
]);

function chosenPair(asked) {
  const a = armNamed(asked.a);
  const b = armNamed(asked.b, a);
  const place = { ...asked, a: run.arms[a], b: run.arms[b] };
  return { arms: [a, b], place, ...filteredTasks(place, PAIR_FILTERS, a, b) };
}

export function compareView(asked) {
  const { arms, place, tasks, filterMenu } = chosenPair(asked);
  return [
    element("h2", {}, `${place.a} beside ${place.b}`),
    element("p", { class: "caption" }, "Two arms disagree on a task when one solved it more often than the other."),
    taskList({
      menus: [menu("Arm A", place, "a", ARM_OPTIONS), menu("Arm B", place, "b", ARM_OPTIONS), filterMenu],
      tasks,
      arms,
      placeOf: (task) => ({ ...place, view: "pair", task: run.tasks[task] }),
    }),
  ];
}

export function pairView(asked) {
  const { arms, place, tasks } = chosenPair(asked);
  const heading = [taskTrail(place, "compare", tasks), element("h2", {}, "Task ", place.task)];
  const missing = missingTranscript(place.task);
  if (missing) return [heading, missing];
  const [ours, theirs] = arms.map((arm) => episodesOf(arm, run.tasks.indexOf(place.task)));
  const pairs = d3.cross(ours, theirs).filter(([a, b]) => a.repeat === b.repeat);
  if (!pairs.length) return [heading, element("p", { class: "notice" }, "These arms did not both run this task.")];
  const section = (pair) =>
    element(
      "section",
      { class: "episode" },
      pairs.length > 1 && element("h3", {}, `Repeat ${pair[0].repeat}`),
      forkView(pair),
    );
  return [heading, taskPrompt(ours), pairs.map(section)];
}

function forkView(pair) {
  const [a, b] = pair;
  const longest = Math.max(a.attempts.length, b.attempts.length);
  const shared = d3.range(longest).find((at) => a.attempts[at]?.identity !== b.attempts[at]?.identity) ?? longest;
  const both = (view) =>
    element(
      "div",
      { class: "sides" },
      pair.map((episode) => element("div", {}, view(episode))),
    );
  const attemptAt = (at) => (episode) =>
    episode.attempts[at] && attemptView(episode, episode.attempts[at], run.arms[episode.arm]);
  const title = ({ arm, attempts, error }) => {
    const solvedAt = attempts.findIndex(({ passed }) => passed) + 1;
    const outcome = { finished: Number(!error), unfinished: Number(Boolean(error)), solved: solvedAt, solvedAt };
    return element("h3", {}, run.arms[arm], outcomeBadges(outcome));
  };
  return [
    both((episode) => [title(episode), gridView(episode)]),
    shared &&
      folded(`${plural(shared, "attempt")} in common`, () =>
        a.attempts.slice(0, shared).map((each) => attemptView(a, each)),
      ),
    element("p", { class: "fork" }, shared < longest ? `They fork at attempt ${shared + 1}` : "They never fork"),
    d3.range(shared, longest).map((at) => both(attemptAt(at))),
    both(endingView),
  ];
}
