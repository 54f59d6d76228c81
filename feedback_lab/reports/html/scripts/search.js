// Finds tasks by the words of their ids, prompts and requirements, and picks the part of a prompt that a list shows.

import { loadIndex } from "./archive.js";
import { commonStart } from "./prompts.js";
import { ALL_TASKS, run } from "./run.js";

const { d3 } = globalThis;
const EXCERPT = { length: 160, beforeMatch: 30 };
let search;

function wordsOf(query) {
  return (query ?? "").normalize().toLowerCase().split(/\s+/).filter(Boolean);
}

function searchOver({ openings, rules, textOf }) {
  const messages = (task) => (openings[task] ?? []).map(textOf);
  const requests = ALL_TASKS.map((task) => messages(task).at(-1) ?? "");
  // What every task opens with tells none from another.
  const distinct = [...new Set(requests.filter(Boolean))];
  const preamble = distinct.length > 1 ? distinct.reduce((a, b) => a.slice(0, commonStart(a, b))).length : 0;
  const whole = (task) => [...messages(task), textOf(rules[task]) ?? ""].join("\n").normalize();
  const lowered = [];
  return {
    // The task with that very id comes first, then those whose ids hold the words, and then the rest.
    among(entries, query) {
      const words = wordsOf(query);
      const text = (task) => (lowered[task] ??= `${run.tasks[task].normalize()}\n${whole(task)}`.toLowerCase());
      const hasWords = (within) => words.every((word) => within.includes(word));
      const rank = ({ task }) => {
        const id = run.tasks[task].normalize().toLowerCase();
        return id === words.join(" ") ? 0 : hasWords(id) ? 1 : 2;
      };
      return d3.sort(entries.filter(({ task }) => hasWords(text(task))), rank);
    },
    excerpt(task, query) {
      const opening = requests[task].slice(preamble, preamble + EXCERPT.length);
      const word = wordsOf(query).find((each) => !run.tasks[task].toLowerCase().includes(each));
      const at = word ? whole(task).toLowerCase().indexOf(word) : -1;
      if (at < 0) return preamble ? `…${opening}` : opening;
      const start = Math.max(0, at - EXCERPT.beforeMatch);
      return `${start ? "…" : ""}${whole(task).slice(start, start + EXCERPT.length)}`;
    },
  };
}

export async function loadSearch() {
  return (search ??= searchOver(await loadIndex()));
}
