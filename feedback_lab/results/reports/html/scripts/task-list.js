// Lists of tasks, and the list for one arm.

import { element, link, menu, plural } from "./elements.js";
import { outcomeBadges, regressionBadge } from "./episode.js";
import { advantage, ALL_TASKS, ARM_OPTIONS, armNamed, hasTranscript, outcomeOf, run } from "./run.js";

const TASKS_PER_PAGE = 100;

export const TASK_FILTERS = new Map([
  ["all", ["All", () => true]],
  ["regressed", ["With regressions", (arm, task) => outcomeOf(arm, task).regressions]],
  ["unsolved", ["Unsolved", (arm, task) => outcomeOf(arm, task).solved < outcomeOf(arm, task).finished]],
  ["disputed", ["Another arm disagrees", (arm, task) => run.arms.some((_, other) => advantage(arm, other, task))]],
  ["unfinished", ["Unfinished", (arm, task) => outcomeOf(arm, task).unfinished]],
  ["left-out", ["Transcript left out", (_, task) => !hasTranscript(task)]],
]);

// Applies the filter that `place` names, or else the first, and builds the menu that changes it.
export function filteredTasks(place, filters, ...arms) {
  const name = filters.has(place.filter) ? place.filter : [...filters.keys()][0];
  const category = run.categories.find(({ label }) => label === place.category);
  const found = new Map(
    [...filters].map(([key, [, keeps]]) => [key, (category?.tasks ?? ALL_TASKS).filter((task) => keeps(...arms, task))]),
  );
  const options = [...filters]
    .filter(([key]) => key === name || found.get(key).length)
    .map(([key, [text]]) => [key, `${text} (${found.get(key).length.toLocaleString("en")})`]);
  const categories = [["", "All"], ...run.categories.map(({ label }) => [label, label])];
  const filterMenu = [
    menu("Tasks", { ...place, filter: name }, "filter", options),
    run.categories.length && menu("Category", place, "category", categories),
  ];
  return { tasks: found.get(name), filterMenu };
}

export function taskList({ menus, tasks, arms, placeOf }) {
  const [body, status] = [element("tbody", {}), element("span", { class: "muted", role: "status" })];
  const more = element("button", { click: () => showMore()[0].querySelector("a").focus() }, "Show more");
  let matching = tasks;

  function row(task) {
    const name = [
      link(placeOf(task), run.tasks[task]),
      !hasTranscript(task) && element("span", { class: "tag" }, "left out"),
    ];
    const outcomes = arms.map((arm) => outcomeOf(arm, task));
    const cells = outcomes.map((outcome) => element("td", {}, outcomeBadges(outcome), regressionBadge(outcome)));
    return element("tr", {}, element("th", { scope: "row" }, name), cells);
  }

  function showMore() {
    const rows = matching.slice(body.rows.length, body.rows.length + TASKS_PER_PAGE).map(row);
    body.append(...rows);
    more.hidden = body.rows.length === matching.length;
    status.textContent = matching.length
      ? `${body.rows.length} of ${plural(matching.length, "task")}`
      : "No task matches.";
    return rows;
  }

  function search({ target }) {
    matching = tasks.filter((task) => run.tasks[task].toLowerCase().includes(target.value.toLowerCase()));
    body.replaceChildren();
    showMore();
  }

  showMore();
  const finder = element(
    "label",
    {},
    element("span", {}, "Find by id"),
    element("input", { type: "search", input: search }),
  );
  const headers = ["Task", ...arms.map((arm) => run.arms[arm])].map((text) => element("th", { scope: "col" }, text));
  return [
    element("div", { class: "controls" }, menus, finder),
    element("table", { class: "tasks" }, element("thead", {}, element("tr", {}, headers)), body),
    element("p", { class: "controls" }, more, status),
  ];
}

export function tasksView(asked) {
  const arm = armNamed(asked.arm);
  const place = { ...asked, arm: run.arms[arm] };
  const { tasks, filterMenu } = filteredTasks(place, TASK_FILTERS, arm);
  return [
    element("h2", {}, `Tasks under ${place.arm}`),
    element("p", { class: "caption" }, "Tasks with regressions or disagreements, under any arm, come first."),
    taskList({
      menus: [menu("Arm", place, "arm", ARM_OPTIONS), filterMenu],
      tasks,
      arms: [arm],
      placeOf: (task) => ({ ...place, view: "task", task: run.tasks[task] }),
    }),
  ];
}
