// One task under one arm, and what any view of a single task needs.

import { loadTask } from "./archive.js";
import { address, element, link, notice } from "./elements.js";
import { attemptView, endingView, gridView, outcomeBadges, regressionBadge } from "./episode.js";
import { trail } from "./list.js";
import { filesOfTaskView } from "./prompts.js";
import { armNamed, hasTranscript, outcomeOf, run } from "./run.js";
import { independentNote, tasksOfArm } from "./task-list.js";
import { casesOfArm, countWords } from "./why.js";

// Stays on screen, since a link may open an attempt far down the page.
export function taskHeading(name, detail) {
  return element("div", { class: "task-heading" }, element("h2", {}, "Task ", name), element("span", {}, detail));
}

export function missingTranscript(name) {
  if (!run.tasks.includes(name)) return notice("This run has no results for a task of this name.");
  if (hasTranscript(run.tasks.indexOf(name))) return null;
  const remedy = run.folderCommand && [" To read them in a browser, run ", element("code", {}, run.folderCommand)];
  return notice("This task’s transcripts were left out.", remedy);
}

export function taskPrompt(episodes) {
  const attempts = episodes.flatMap((episode) => episode.attempts);
  const prompt = attempts[0]?.prompt.at(-1);
  if (prompt) {
    const text = { class: "text task-prompt", tabindex: 0, role: "region", "aria-label": "Task" };
    return [element("div", text, prompt.text), filesOfTaskView(episodes[0].attachments)];
  }
  const textless = attempts.every(({ answer, feedback }) => answer === null && !feedback);
  const missing = textless ? "only verdicts: no prompts, answers or feedback" : "no prompts";
  return attempts.length && element("p", { class: "caption" }, `The imported log holds ${missing} for this task.`);
}

export function repeatAttributes(isWanted) {
  return { class: "episode", tabindex: -1, "data-target": isWanted && "start" };
}

// With repeats, only some may show what put the task in the list that the reader came from.
function showsWhy(filter, episode, episodesOf) {
  const differs = (other) => other.repeat === episode.repeat && disagree(episode, other);
  if (filter === "disputed") return run.arms.some((_, arm) => episodesOf(arm).some(differs));
  return { regressed: episode.broke.length, unsolved: !episode.solved && !episode.error, unfinished: episode.error }[filter];
}

export function disagree(one, other) {
  return !one.error && !other.error && one.solved !== other.solved;
}

export async function taskView(asked) {
  const [arm, task] = [armNamed(asked.arm), run.tasks.indexOf(asked.task)];
  const place = { ...asked, arm: run.arms[arm], repeat: undefined, attempt: undefined };
  const isAsked = (repeat, attempt) => `${repeat}/${attempt}` === `${asked.repeat ?? 1}/${asked.attempt}`;
  const isCurrent = (entry) =>
    entry.task === task &&
    (!asked.count || (entry.place.about === asked.about && String(entry.place.repeat) === asked.repeat));
  const reason = countWords(asked.count) && ` · ${asked.about ? `${asked.about}: ` : ""}${countWords(asked.count)}`;
  const heading = [
    trail(await (asked.count ? casesOfArm : tasksOfArm)(asked, arm), isCurrent),
    taskHeading(place.task, [`under ${place.arm}`, reason]),
  ];
  const missing = missingTranscript(place.task);
  if (missing) return [heading, missing];
  const episodesOf = await loadTask(task);
  const episodes = episodesOf(arm);
  const wanted = !asked.attempt && episodes.find((episode) => showsWhy(asked.filter, episode, episodesOf));
  const found = episodes.some(({ repeat, attempts }) => attempts.some(({ number }) => isAsked(repeat, number)));
  const episodeView = (episode) =>
    element(
      "section",
      repeatAttributes(episode === wanted && episodes.length > 1),
      element("h3", {}, place.arm, episodes.length > 1 && `, repeat ${episode.repeat}`),
      gridView(episode, (attempt) => ({ ...place, repeat: episode.repeat, attempt })),
      episode.attempts.map((attempt) =>
        attemptView(episode, attempt, {
          owner: episodes.length > 1 && `repeat ${episode.repeat}`,
          target: isAsked(episode.repeat, attempt.number),
        })
      ),
      endingView(episode),
    );
  const shown = episodes.length ? episodes.map(episodeView) : notice("This design did not run this task.");
  const elsewhere = { ...place, count: undefined, requirement: undefined, about: undefined };
  return [
    heading,
    independentNote(arm),
    asked.attempt && !found && notice(`There is no attempt ${asked.attempt} in repeat ${asked.repeat ?? 1}.`),
    taskPrompt(episodes),
    element("div", { class: "with-arms" }, element("div", {}, shown), armsOnTask(elsewhere, arm, task)),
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
    element("h3", { class: "eyebrow" }, "Every design on this task"),
    element("ul", {}, run.arms.map(item)),
  );
}
