// The parts of an episode: its outcome, its grid of requirements by attempt, and each attempt.

import { diffView, filesView } from "./diff.js";
import { address, element, folded, notice, scrolling } from "./elements.js";
import { callsView, promptView, sentView, textBlock } from "./prompts.js";
import { run } from "./run.js";

const MARKS = { met: "✓", unmet: "✗", fixed: "▲", broke: "▼", ungraded: "·" };

function badge(kind, text) {
  return element("span", { class: `badge ${kind}` }, text);
}

export function outcomeBadges({ finished, solved, solvedAt, unfinished }) {
  if (finished + unfinished > 1) {
    const kind = solved === finished ? "met" : solved ? "partly" : "unmet";
    return [
      finished && badge(kind, `solved ${solved} of ${finished}`),
      unfinished && badge("partly", `${unfinished} unfinished`),
    ];
  }
  if (!finished) return badge("partly", unfinished ? "unfinished" : "not run");
  return solved ? badge("met", `✓ solved at ${solvedAt}`) : badge("unmet", "✗ unsolved");
}

export function regressionBadge({ regressions, finished }) {
  return regressions && badge("broke", `${MARKS.broke} broke ${regressions}${finished > 1 ? " in all" : ""}`);
}

export function gridView({ requirements, attempts }, placeOf) {
  if (!attempts.length) return null;
  const row = (header, cell) =>
    element(
      "tr",
      {},
      element("th", { scope: "row" }, header),
      attempts.map((each) => element("td", {}, cell(each))),
    );
  const requirementRow = ({ name, description }, at) =>
    row([name, description !== name && description && element("small", {}, description)], ({ marks, number }) => {
      const mark = marks[at];
      const changed = mark === "broke" || mark === "fixed";
      const href = placeOf && changed && address(placeOf(number));
      const label = `${name}, attempt ${number}: ${mark}`;
      const attributes = { class: `mark ${mark}`, href, role: !href && "img", "aria-label": label };
      return element(href ? "a" : "span", attributes, MARKS[mark], changed && element("span", {}, ` ${mark}`));
    });
  const rows = (heldOut) =>
    requirements.flatMap((each, at) => (each.heldOut === heldOut ? [requirementRow(each, at)] : []));
  const held = rows(true);
  const heldTitle = element("th", { scope: "rowgroup", colspan: attempts.length + 1 }, "Held out from feedback");
  const numbers = attempts.map(({ number }) => element("th", { scope: "col" }, String(number)));
  const table = element(
    "table",
    { class: "grid" },
    element("thead", {}, element("tr", {}, element("th", { scope: "col" }, "Requirement, by attempt"), numbers)),
    element(
      "tbody",
      {},
      rows(false),
      row("Score", ({ score }) => score.toFixed(2)),
    ),
    held.length && element("tbody", { class: "held-out" }, element("tr", {}, heldTitle), held),
  );
  return scrolling("Requirements by attempt", table);
}

function answerView({ requirements }, { answer, revised, verdicts }) {
  if (answer === null) {
    const failed = requirements.filter((_, row) => verdicts[row] === "0").map(({ name }) => name);
    return element(
      "p",
      { class: "caption" },
      "No answer was recorded.",
      failed.length && ` It failed ${failed.join(", ")}.`,
    );
  }
  if (!revised || revised.answer === null) return textBlock("Answer", answer);
  if (answer === revised.answer) return element("h5", {}, `The same answer as attempt ${revised.number}`);
  return [element("h5", {}, `Answer, against attempt ${revised.number}`), diffView(revised.answer, answer)];
}

// Only an attempt at a repository has this, since its answer is the patch that was made from it.
function asWritten({ exchanges }) {
  return exchanges.find(({ isACall }) => !isACall)?.reply;
}

function editsView(attempt) {
  const { answer, revised: before, incidents } = attempt;
  if (incidents.includes("edit not applied")) return textBlock("Answer, which was not applied", asWritten(attempt));
  const against = before ? `attempt ${before.number}` : "the workspace";
  const files = filesView(before?.answer ?? "", answer);
  return [element("h5", {}, files.length ? `Files, against ${against}` : `The same files as ${against}`), files];
}

function wholeAnswerView(attempt) {
  const whole = (title, text) => text && folded(title, () => element("div", { class: "text" }, text));
  if (asWritten(attempt) === undefined) return attempt.before && whole("Whole answer", attempt.answer);
  return [whole("Answer as it was written", asWritten(attempt)), whole("Patch of all edits so far", attempt.answer)];
}

function findingsView({ requirements }, { marks, details }) {
  const marked = (mark) => requirements.filter((_, row) => marks[row] === mark);
  const finding = ({ name, heldOut }) =>
    element(
      "span",
      {},
      element("b", {}, name),
      heldOut && " (held out)",
      details.has(name) && `: ${details.get(name)}`,
    );
  const list = (items) =>
    items.length &&
    element(
      "ul",
      { class: "findings" },
      items.map((item) => element("li", {}, item)),
    );
  const fixed = marked("fixed")
    .map(({ name }) => name)
    .join(", ");
  const checked = requirements.filter(({ name }) => details.has(name));
  return {
    changes: list([
      ...marked("broke").map((each) => [badge("broke", `${MARKS.broke} broke`), finding(each)]),
      ...(fixed ? [[badge("fixed", `${MARKS.fixed} fixed`), element("span", {}, fixed)]] : []),
    ]),
    checks: checked.length && folded("What the checks found", () => list(checked.map(finding))),
  };
}

function shellWord(text) {
  return /^[\w@%+=:,./-]+$/.test(text) ? text : `'${text.replaceAll("'", `'"'"'`)}'`;
}

function pinView({ arm, task, repeat }, { number, marks, answer }) {
  if (!run.directory || run.independent[arm] || answer === null || !marks.includes("broke")) return null;
  const names = [run.directory, run.tasks[task]];
  const flags = ["--arm", run.arms[arm], "--attempt", `${number}`, "--repeat", `${repeat}`];
  const words = names[1].startsWith("-") ? [...flags, "--", ...names] : [...names, ...flags];
  const command = element("code", { class: "command" }, ["feedback-lab", "pin", ...words].map(shellWord).join(" "));
  return element("p", { class: "caption" }, "To make this a test: ", command);
}

// Reads as cause and effect: the feedback that came before, what changed, and what that broke or fixed.
export function attemptView(episode, attempt, { owner, target } = {}) {
  const { changes, checks } = findingsView(episode, attempt);
  return element(
    "article",
    { class: "attempt card", tabindex: -1, "data-target": target && "start" },
    element(
      "h4",
      {},
      `Attempt ${attempt.number}`,
      attempt.passed ? badge("met", "✓ passed") : badge("unmet", "✗ failed"),
      element("span", { class: "muted" }, `score ${attempt.score.toFixed(2)}`),
      attempt.incidents.map((incident) => element("span", { class: "tag" }, incident)),
      owner && element("span", { class: "owner" }, owner),
    ),
    sentView(episode, attempt),
    element("div", { class: "folds" }, callsView(attempt.before, "critic"), callsView(attempt.before, "history")),
    asWritten(attempt) === undefined ? answerView(episode, attempt) : editsView(attempt),
    changes,
    pinView(episode, attempt),
    element(
      "div",
      { class: "folds" },
      wholeAnswerView(attempt),
      checks,
      callsView(attempt, "actor"),
      callsView(attempt, "judge"),
      attempt.prompt.length && folded("Exact prompt", () => promptView(attempt.prompt)),
    ),
  );
}

export function endingView({ attempts, error, outOfContext }) {
  const reason = error ? `Unfinished: ${error}` : outOfContext && "Unsolved: the prompt outgrew the model’s context.";
  const last = attempts.at(-1);
  const parts = [
    last?.feedback &&
    textBlock(`Feedback on attempt ${last.number}, which no answer followed`, last.feedback, "feedback"),
    callsView(last, "critic"),
    callsView(last, "history"),
    reason && notice(reason),
  ].filter(Boolean);
  return parts.length ? element("div", {}, parts) : null;
}
