// Shows the view that the address names, so that links, reloading and the back button all work.

import { drawCharts } from "./charts.js";
import { address, element, link, notice } from "./elements.js";
import { armNamed, run } from "./run.js";
import { compareView, pairView } from "./side-by-side.js";
import { taskView } from "./task.js";
import { tasksView } from "./task-list.js";
import { casesView, whySummary, whyView } from "./why.js";

const { document, history } = globalThis;
const [summary, holder] = ["summary", "view"].map((id) => document.getElementById(id));
const VIEWS = new Map([
  ["tasks", { draw: tasksView, tab: "tasks" }],
  ["task", { draw: taskView, tab: "tasks" }],
  ["why", { draw: whyView, tab: "why" }],
  ["cases", { draw: casesView, tab: "why" }],
  ["compare", { draw: compareView, tab: "compare" }],
  ["pair", { draw: pairView, tab: "compare" }],
]);
const VISITS_KEPT = 30;

// By entry of the browser's history: its elements as the reader left them, with the scroll position and the focus.
const visits = new Map();
let shown;

function unknownArm(place, key) {
  const item = (arm) => element("li", {}, link({ ...place, [key]: run.arms[arm] }, run.arms[arm]));
  return [notice(`This run has no design “${place[key]}”. Choose one:`), element("ul", {}, run.readingOrder.map(item))];
}

async function drawn(place) {
  if (!VIEWS.has(place.view)) return notice(`This report has no view “${place.view}”.`);
  const key = ["arm", "a", "b"].find((each) => armNamed(place[each]) < 0);
  if (key) return unknownArm(place, key);
  try {
    return await VIEWS.get(place.view).draw(place);
  } catch (error) {
    // Said in the page as well as thrown, since a reader does not see the console.
    reportError(error);
    return notice(error.message);
  }
}

async function route(event) {
  const place = Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
  const [inSummary, focused] = [[undefined, "summary"].includes(place.view), document.activeElement];
  if (shown) Object.assign(shown, { scroll: globalThis.scrollY, focused });
  if (!history.state) history.replaceState({ entry: Math.random() }, "");
  const { entry, scroll } = history.state;
  const earlier = visits.get(entry);
  const visit = earlier ?? { content: inSummary ? null : element("div", {}, await drawn(place)) };
  // The reader may have moved on while a transcript was unpacked.
  if (history.state?.entry !== entry) return;
  visits.delete(entry);
  visits.set(entry, shown = visit);
  if (visits.size > VISITS_KEPT) visits.delete(visits.keys().next().value);

  [summary.hidden, holder.hidden] = [!inSummary, inSummary];
  holder.replaceChildren(visit.content ?? "");
  const tab = address({ view: inSummary ? "summary" : VIEWS.get(place.view)?.tab });
  for (const each of document.querySelectorAll("header nav a")) {
    each.setAttribute("aria-current", each.hash === tab ? "page" : "false");
  }
  drawCharts();
  if (earlier && event?.type === "hashchange") {
    visit.focused?.focus({ preventScroll: true });
    globalThis.scrollTo(0, visit.scroll);
  } else {
    arrive(inSummary ? summary : holder, place, focused, event);
    if (!earlier && scroll) globalThis.scrollTo(0, scroll);
  }
}

// A reload forgets the visits, but not the browser's own state for each entry.
function keepScroll() {
  if (history.state) history.replaceState({ ...history.state, scroll: globalThis.scrollY }, "");
}

// Focus follows the reader, so that the keyboard goes on from where the eye is.
function arrive(root, place, focused, event) {
  const target = root === summary ? document.getElementById(place.at ?? "") : root.querySelector("[data-target]");
  const usedMenu = focused?.id.startsWith("menu-") && document.getElementById(focused.id);
  if (target) {
    target.focus({ preventScroll: true });
    target.scrollIntoView({ block: target.dataset.target ?? "start" });
  } else if (usedMenu) {
    usedMenu.focus();
  } else if (event) {
    root.focus({ preventScroll: true });
    globalThis.scrollTo(0, 0);
  }
}

history.scrollRestoration = "manual";
addEventListener("hashchange", route);
addEventListener("beforeunload", keepScroll);
addEventListener("click", (event) => {
  const clicked = event.target.closest("a");
  if (clicked) keepScroll();
  // Not every browser gives a clicked link the focus that Back returns to.
  clicked?.focus({ preventScroll: true });
  // A link to the present address fires no hashchange, but should still bring its attempt into view.
  if (clicked?.hash !== location.hash || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  route(event);
});
addEventListener("resize", drawCharts);
document.getElementById("why")?.append(element("div", {}, whySummary()));
route();
