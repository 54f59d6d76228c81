// Why a design fails: what became of each requirement, and the cases behind each count.

import { loadIndex } from "./archive.js";
import { address, element, link, menu, notice, plural, scrolling } from "./elements.js";
import { listView } from "./list.js";
import { ARM_OPTIONS, armNamed, run } from "./run.js";
import { loadSearch } from "./search.js";
import { independentNote } from "./task-list.js";

const { d3 } = globalThis;
const ROWS_AT_A_TIME = 100;
const GROUPS = {
  first: "The first answer’s failures",
  failing: "Of those still failing",
  feedback: "Their feedback was",
  later: "Later revisions",
};
// Each has its group, its heading, and whether it stays when it is 0 throughout.
const COUNTS = new Map([
  ["failed_at_first", [GROUPS.first, "failed at first", true]],
  ["repaired", [GROUPS.first, "repaired", true]],
  ["still_failing", [GROUPS.first, "still failing", true]],
  ["never_repaired", [GROUPS.failing, "never repaired", true]],
  ["relapsed", [GROUPS.failing, "repaired, and broke again", true]],
  ["in_prompt", [GROUPS.feedback, "in the prompt", false]],
  ["not_in_prompt", [GROUPS.feedback, "not in the prompt", false]],
  ["summarized", [GROUPS.feedback, "replaced by a summary", false]],
  ["no_feedback", [GROUPS.feedback, "not given", false]],
  ["unknown", [GROUPS.feedback, "unknown", false]],
  ["broken", [GROUPS.later, "broken", true]],
  ["swung", [GROUPS.later, "swung back and forth", true]],
  ["returned_episodes", [GROUPS.later, "went back to an earlier answer", false]],
]);
const METHOD =
  "What became of each requirement, from the first answer to the last. Each count links to its transcripts.";
const TERMS =
  "Broken: it passed at first, and fails at the end. Swung: it changed, and then changed back. In the prompt: the " +
  "model could still see the feedback on that failure, though the feedback may not have named the requirement.";

// Each row has a `name` to show, its `counts`, and the `arm` and any `requirement` that they are of.
function countsTable(label, heading, rows) {
  const columns = [...COUNTS].filter(([name, [, , stays]]) => stays || rows.some(({ counts }) => counts[name]));
  const groups = d3.groups(columns, ([, [group]]) => group);
  const edge = (name) => groups.some(([, members]) => members[0][0] === name) && "edge";
  const cell = ({ counts, arm, requirement }, [count]) => {
    const href = address({ view: "cases", arm: run.arms[arm], requirement, count });
    // A log with no prompts cannot say where the feedback was, and 0 would read as an answer.
    const unknown = counts.unknown && counts[count] === 0 && COUNTS.get(count)[0] === GROUPS.feedback;
    const text = unknown ? "unknown" : (counts[count] ?? "").toLocaleString("en");
    const title = `${requirement ?? run.arms[arm]}, ${countWords(count)}: ${text}`;
    return element(
      "td",
      { class: edge(count) },
      counts[count] ? element("a", { href, "aria-label": title }, text) : text,
    );
  };
  const row = (each) =>
    element("tr", {}, element("th", { scope: "row" }, each.name), columns.map((column) => cell(each, column)));
  const body = element("tbody", {});
  const more = element("button", { click: () => showMore() }, "Show more");
  function showMore() {
    body.append(...rows.slice(body.rows.length, body.rows.length + ROWS_AT_A_TIME).map(row));
    more.parentNode.hidden = body.rows.length === rows.length;
  }
  const head = element(
    "thead",
    {},
    element(
      "tr",
      {},
      element("th", { scope: "col", rowspan: 2 }, heading),
      groups.map(([group, { length }]) => element("th", { scope: "colgroup", colspan: length, class: "edge" }, group)),
    ),
    element("tr", {}, columns.map(([name, [, words]]) => element("th", { scope: "col", class: edge(name) }, words))),
  );
  const controls = element("p", { class: "controls" }, more);
  showMore();
  const hint = element("p", { class: "caption narrow-only" }, "Scroll sideways for the other counts →");
  return [hint, scrolling(label, element("table", { class: "counts" }, head, body)), controls];
}

function requirementsTable(arm, requirements, withTotals) {
  const rows = requirements.map((counts) => ({
    name: [counts.requirement, counts.description && element("small", {}, counts.description)],
    counts,
    arm,
    requirement: counts.requirement,
  }));
  const totals = { name: element("b", {}, "All requirements"), counts: run.requirementTotals[arm], arm };
  return countsTable(`Requirements under ${run.arms[arm]}`, "Requirement", withTotals ? [totals, ...rows] : rows);
}

export function whySummary() {
  const first = run.readingOrder[0];
  const whole = (arm, text) => link({ view: "why", arm: run.arms[arm] }, text);
  const rows = run.readingOrder.map((arm) => ({
    name: whole(arm, run.arms[arm]),
    counts: run.requirementTotals[arm],
    arm,
  }));
  return [
    element("p", { class: "caption" }, METHOD),
    countsTable("Requirements, by design", "Design", rows),
    element("p", { class: "caption" }, TERMS),
    run.worstRequirements.length && [
      element("h3", {}, `What fails most under ${run.arms[first]}`),
      requirementsTable(first, run.worstRequirements),
      element("p", { class: "caption" }, whole(first, "Every requirement, for any design")),
    ],
  ];
}

export async function whyView(asked) {
  const arm = armNamed(asked.arm);
  return [
    element("h2", {}, `Why ${run.arms[arm]} fails`),
    element("p", { class: "caption" }, METHOD),
    independentNote(arm),
    element("div", { class: "controls" }, menu("Design", "arm", run.arms[arm], ARM_OPTIONS)),
    requirementsTable(arm, (await loadIndex()).requirements[arm], true),
    element("p", { class: "caption" }, TERMS),
  ];
}

export function countWords(count) {
  const [group, words] = COUNTS.get(count) ?? [];
  return group === GROUPS.feedback ? `still failing, feedback ${words}` : words;
}

export async function casesOfArm({ requirement, count, q, at }, arm) {
  const { cases, textOf } = await loadIndex();
  const place = { view: "cases", arm: run.arms[arm], requirement, count, q, at };
  const entries = cases[arm]
    .filter(([, , , label, counts]) => counts.includes(count) && [undefined, textOf(label)].includes(requirement))
    .map(([task, repeat, attempt, label]) => ({
      task,
      place: { ...place, view: "task", task: run.tasks[task], repeat, attempt, about: textOf(label) ?? undefined },
    }));
  return { place, entries, search: await loadSearch(), noun: "case" };
}

export async function casesView(asked) {
  const { requirement, count } = asked;
  const arm = armNamed(asked.arm);
  const back = element("nav", { class: "trail" }, link({ view: "why", arm: run.arms[arm] }, "← Every requirement"));
  const rows = (await loadIndex()).requirements[arm];
  const counts = requirement === undefined
    ? run.requirementTotals[arm]
    : rows.find((row) => row.requirement === requirement);
  if (!COUNTS.has(count)) return [back, notice(`There is no count “${count ?? ""}”.`)];
  if (!counts) return [back, notice(`No requirement “${requirement}” ever failed under ${run.arms[arm]}.`)];
  const list = await casesOfArm(asked, arm);
  const [total, repeated] = [counts[count] ?? 0, list.entries.some(({ place }) => place.repeat > 1)];
  return [
    back,
    element("h2", {}, `${requirement ?? "All requirements"}: ${countWords(count)}`),
    element("p", { class: "caption" }, `${plural(total, "case")} under ${run.arms[arm]}.`),
    independentNote(arm),
    list.entries.length < total &&
    notice(`${(total - list.entries.length).toLocaleString("en")} of them are in tasks that this page leaves out.`),
    listView({
      ...list,
      headers: ["Requirement", "Where to look"],
      cells: ({ place }) => [place.about, `${repeated ? `repeat ${place.repeat}, ` : ""}attempt ${place.attempt}`],
    }),
  ];
}
