// A list of tasks that can be searched. Each entry has a `task`, and the `place` that its link opens.

import { address, element, link, plural } from "./elements.js";
import { hasTranscript, run } from "./run.js";

const ROWS_AT_A_TIME = 100;

// `place.at` names an entry to come back to, by its position among those that match `place.q`.
export function listView({ place, search, menus, entries, noun = "task", headers, cells }) {
  const [body, status] = [element("tbody", {}), element("span", { class: "muted", role: "status" })];
  const more = element("button", { click: () => showMore()[0].querySelector("a").focus() }, "Show more");
  let [query, matching] = [place.q, []];

  // The address keeps the search and the row that was opened, so Back finds them even after a reload.
  function remember(at) {
    globalThis.history.replaceState(globalThis.history.state, "", address({ ...place, q: query, at }));
  }

  function row(entry) {
    const href = address({ ...entry.place, q: query, at: undefined });
    const name = [
      element("a", { href, click: () => remember(matching.indexOf(entry)) }, run.tasks[entry.task]),
      !hasTranscript(entry.task) && element("span", { class: "tag" }, "left out"),
    ];
    return element(
      "tr",
      {},
      element("th", { scope: "row" }, name),
      element("td", { class: "excerpt" }, element("span", {}, search.excerpt(entry.task, query))),
      cells(entry).map((cell) => element("td", {}, cell)),
    );
  }

  function showMore() {
    const rows = matching.slice(body.rows.length, body.rows.length + ROWS_AT_A_TIME).map(row);
    body.append(...rows);
    more.hidden = body.rows.length === matching.length;
    status.textContent = matching.length
      ? `${body.rows.length.toLocaleString("en")} of ${plural(matching.length, noun)}`
      : `No ${noun} matches.`;
    return rows;
  }

  function showMatches() {
    matching = search.among(entries, query);
    body.replaceChildren();
    showMore();
  }

  function input({ target }) {
    query = target.value || undefined;
    showMatches();
    remember();
  }

  showMatches();
  if (matching[place.at]) {
    while (body.rows.length <= place.at) showMore();
    body.rows[place.at].querySelector("a").dataset.target = "center";
  }
  const finder = element(
    "label",
    {},
    element("span", {}, hasTranscript(run.tasks.length - 1) ? "Find by id, prompt or requirement" : "Find (by id only, if left out)"),
    element("input", { type: "search", value: query, input }),
  );
  const columns = ["Task", "", ...headers].map((text) => element(text ? "th" : "td", { scope: Boolean(text) && "col" }, text));
  return [
    element("div", { class: "controls" }, menus, finder),
    element("table", { class: "tasks" }, element("thead", {}, element("tr", {}, columns)), body),
    element("p", { class: "controls" }, more, status),
  ];
}

// The way back to a list, and to an entry's neighbours in it.
export function trail({ place, search, entries, noun = "task" }, isCurrent) {
  const matching = search.among(entries, place.q);
  const at = matching.findIndex(isCurrent);
  const step = (text, entry) => at >= 0 && entry && link({ ...entry.place, q: place.q }, text);
  return element(
    "nav",
    { class: "trail", "aria-label": "Tasks" },
    link({ ...place, at: at < 0 ? undefined : at }, noun === "task" ? "← Task list" : "← List"),
    step(`Previous ${noun}`, matching[at - 1]),
    step(`Next ${noun}`, matching[at + 1]),
  );
}
