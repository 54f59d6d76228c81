// Shows the view that the address names, so that links, reloading and the back button all work.

import { drawCharts } from "./charts.js";
import { address, element } from "./elements.js";
import { compareView, pairView } from "./side-by-side.js";
import { taskView } from "./task.js";
import { tasksView } from "./task-list.js";

const { document } = globalThis;
const VIEWS = new Map([
  ["tasks", { draw: tasksView, tab: "tasks" }],
  ["task", { draw: taskView, tab: "tasks" }],
  ["compare", { draw: compareView, tab: "compare" }],
  ["pair", { draw: pairView, tab: "compare" }],
]);

let summaryScroll = 0;

function route(event) {
  const place = Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
  const [summary, holder] = ["summary", "view"].map((id) => document.getElementById(id));
  const [view, focused] = [VIEWS.get(place.view), document.activeElement?.id];
  if (!summary.hidden) summaryScroll = globalThis.scrollY;
  [summary.hidden, holder.hidden] = [Boolean(view), !view];
  holder.replaceChildren(element("div", {}, view?.draw(place)));
  for (const tab of document.querySelectorAll("header nav a")) {
    tab.setAttribute("aria-current", tab.hash === address({ view: view?.tab ?? "summary" }) ? "page" : "false");
  }
  drawCharts();

  // Focus follows the reader, so that the keyboard goes on from where the eye is.
  const attempt = [...holder.querySelectorAll("[data-attempt]")].find(
    ({ dataset }) => dataset.attempt === `${place.repeat}/${place.attempt}`,
  );
  const usedMenu = focused?.startsWith("menu-") && document.getElementById(focused);
  if (attempt) {
    attempt.focus({ preventScroll: true });
    attempt.scrollIntoView();
  } else if (usedMenu) {
    usedMenu.focus();
  } else if (event) {
    (view ? holder : summary).focus({ preventScroll: true });
    globalThis.scrollTo(0, view ? 0 : summaryScroll);
  }
}

addEventListener("hashchange", route);
// A link to the present address fires no hashchange, but should still bring its attempt into view.
addEventListener("click", (event) => event.target.closest("a")?.hash === location.hash && route(event));
addEventListener("resize", drawCharts);
route();
