// Two arms: the tasks where they disagree, and one task from the attempt where they fork.

import { loadTask } from "./archive.js";
import { element, folded, menu, notice, plural } from "./elements.js";
import { attemptView, endingView, gridView, outcomeBadges } from "./episode.js";
import { listView, trail } from "./list.js";
import { advantage, ARM_OPTIONS, armNamed, run } from "./run.js";
import { disagree, missingTranscript, repeatAttributes, taskHeading, taskPrompt } from "./task.js";
import { filteredTasks, independentNote } from "./task-list.js";

const { d3 } = globalThis;
const PAIR_FILTERS = new Map([
  ["disagree", ["Where they disagree", (a, b, task) => advantage(a, b, task)]],
  ["a", ["Where A did better", (a, b, task) => advantage(a, b, task) > 0]],
  ["b", ["Where B did better", (a, b, task) => advantage(a, b, task) < 0]],
  ["all", ["All", () => true]],
]);

async function chosenPair(asked) {
  const a = armNamed(asked.a, asked.b && armNamed(asked.b));
  const arms = [a, armNamed(asked.b, a)];
  const { filter, category, q, at } = asked;
  const place = { view: "compare", a: run.arms[a], b: run.arms[arms[1]], filter, category, q, at };
  return { arms, ...(await filteredTasks(place, PAIR_FILTERS, arms, "pair")) };
}

export async function compareView(asked) {
  const list = await chosenPair(asked);
  const { a, b } = list.place;
  return [
    element("h2", {}, `${a} beside ${b}`),
    element("p", { class: "caption" }, "Two designs disagree on a task when one solved it more often than the other."),
    independentNote(...list.arms),
    list.notices,
    listView({ ...list, menus: [menu("Design A", "a", a, ARM_OPTIONS), menu("Design B", "b", b, ARM_OPTIONS), list.menus] }),
  ];
}

export async function pairView(asked) {
  const [list, task] = [await chosenPair(asked), run.tasks.indexOf(asked.task)];
  const heading = [
    trail(list, (entry) => entry.task === task),
    taskHeading(asked.task, `${list.place.a} beside ${list.place.b}`),
    independentNote(...list.arms),
  ];
  const missing = missingTranscript(asked.task);
  if (missing) return [heading, missing];
  const [ours, theirs] = list.arms.map(await loadTask(task));
  const pairs = d3.cross(ours, theirs).filter(([a, b]) => a.repeat === b.repeat);
  if (!pairs.length) return [heading, notice("These designs did not both run this task.")];
  const unpaired = ours.length + theirs.length - 2 * pairs.length;
  const better = { a: 0, b: 1 }[list.place.filter];
  const wanted = pairs.find((pair) => disagree(...pair) && (better === undefined || pair[better].solved));
  const section = (pair) =>
    element(
      "section",
      repeatAttributes(pair === wanted && pairs.length > 1),
      pairs.length > 1 && element("h3", {}, `Repeat ${pair[0].repeat}`),
      forkView(pair),
    );
  return [
    heading,
    taskPrompt(ours),
    pairs.map(section),
    unpaired && notice(`Not shown: ${plural(unpaired, "repeat")} that only one of these designs ran.`),
  ];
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
    episode.attempts[at] && attemptView(episode, episode.attempts[at], { owner: run.arms[episode.arm] });
  const title = ({ arm, attempts, error }) => {
    const solvedAt = attempts.findIndex(({ passed }) => passed) + 1;
    const outcome = { finished: Number(!error), unfinished: Number(Boolean(error)), solved: solvedAt, solvedAt };
    return element("h3", {}, run.arms[arm], outcomeBadges(outcome));
  };
  return [
    both((episode) => [title(episode), gridView(episode)]),
    shared &&
    folded(
      `${plural(shared, "attempt")} in common`,
      () => a.attempts.slice(0, shared).map((each) => attemptView(a, each)),
    ),
    element("p", { class: "fork" }, shared < longest ? `They differ from attempt ${shared + 1}` : "They never differ"),
    d3.range(shared, longest).map((at) => both(attemptAt(at))),
    both(endingView),
  ];
}
