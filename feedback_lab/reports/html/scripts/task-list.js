// Which tasks a list holds, and the list for one arm.

import { element, menu, notice } from "./elements.js";
import { outcomeBadges, regressionBadge } from "./episode.js";
import { listView } from "./list.js";
import { advantage, ALL_TASKS, ARM_OPTIONS, armNamed, hasTranscript, outcomeOf, run } from "./run.js";
import { loadSearch } from "./search.js";

const TASK_FILTERS = new Map([
  ["all", ["All", () => true]],
  ["regressed", ["With regressions", (arm, task) => outcomeOf(arm, task).regressions]],
  ["unsolved", ["Unsolved", (arm, task) => outcomeOf(arm, task).solved < outcomeOf(arm, task).finished]],
  ["disputed", ["Another design disagrees", (arm, task) => run.arms.some((_, other) => advantage(arm, other, task))]],
  ["unfinished", ["Unfinished", (arm, task) => outcomeOf(arm, task).unfinished]],
  ["left-out", ["Transcript left out", (_, task) => !hasTranscript(task)]],
]);

// Applies the filter that `place` names, or else the first. Each entry opens the view `opens`.
export async function filteredTasks(place, filters, arms, opens) {
  const name = filters.has(place.filter) ? place.filter : [...filters.keys()][0];
  const category = run.categories.find(({ label }) => label === place.category);
  const found = new Map(
    [...filters].map((
      [key, [, keeps]],
    ) => [key, (category?.tasks ?? ALL_TASKS).filter((task) => keeps(...arms, task))]),
  );
  const counted = (text, tasks) => `${text} (${tasks.length.toLocaleString("en")})`;
  const options = [...filters]
    .filter(([key]) => key === name || found.get(key).length)
    .map(([key, [text]]) => [key, counted(text, found.get(key))]);
  const categories = [["", "All"], ...run.categories.map(({ label }) => [label, label])];
  const outcome = (arm, task) => [outcomeBadges(outcomeOf(arm, task)), regressionBadge(outcomeOf(arm, task))];
  return {
    place,
    search: await loadSearch(),
    entries: found.get(name).map((task) => ({ task, place: { ...place, view: opens, task: run.tasks[task] } })),
    menus: [
      menu("Tasks", "filter", name, options),
      run.categories.length && menu("Category", "category", place.category, categories),
    ],
    notices: [
      place.filter && name !== place.filter && notice(`There is no filter “${place.filter}”, so it is ignored.`),
      place.category && !category && notice(`This run has no category “${place.category}”, so it is ignored.`),
    ],
    headers: arms.map((arm) => run.arms[arm]),
    cells: ({ task }) => arms.map((arm) => outcome(arm, task)),
  };
}

export function independentNote(...arms) {
  const found = arms.find((arm) => run.independent[arm]);
  const text = "asks the same question again and gets no feedback. It shows what chance alone repairs and breaks.";
  return found !== undefined && element("p", { class: "caption about-arm" }, `${run.arms[found]} ${text}`);
}

export function tasksOfArm({ filter, category, q, at }, arm) {
  return filteredTasks({ view: "tasks", arm: run.arms[arm], filter, category, q, at }, TASK_FILTERS, [arm], "task");
}

export async function tasksView(asked) {
  const arm = armNamed(asked.arm);
  const list = await tasksOfArm(asked, arm);
  return [
    element("h2", {}, `Tasks under ${run.arms[arm]}`),
    element("p", { class: "caption" }, "Tasks with regressions or disagreements, under any design, come first."),
    independentNote(arm),
    list.notices,
    listView({ ...list, menus: [menu("Design", "arm", run.arms[arm], ARM_OPTIONS), list.menus] }),
  ];
}
