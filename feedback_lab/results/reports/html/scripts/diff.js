// An answer against the one before: by line, and by word within lines that are alike.

import { element, folded, plural } from "./elements.js";

const { d3, Diff } = globalThis;
const DIFF = { contextLines: 3, leastAlike: 0.4, limits: { maxEditLength: 1000 } };

export function diffView(before, after) {
  const whole = [
    { removed: true, value: before },
    { added: true, value: after },
  ];
  const parts = Diff.diffLines(`${before}\n`, `${after}\n`, DIFF.limits) ?? whole;
  const blocks = parts.map((part, at) => {
    const text = withoutLastBreak(part);
    if (part.removed) return changedLines("del", text, parts[at + 1]?.added && wordsOf(part, parts[at + 1]));
    if (part.added) return changedLines("ins", text, parts[at - 1]?.removed && wordsOf(parts[at - 1], part));
    return unchangedLines(text.split("\n"));
  });
  return element("div", { class: "text diff" }, blocks);
}

function withoutLastBreak(part) {
  return part.value.replace(/\n$/, "");
}

// Null for a rewrite, where marking words would mark nearly all of them.
function wordsOf(removed, added) {
  const words = Diff.diffWordsWithSpace(withoutLastBreak(removed), withoutLastBreak(added), DIFF.limits);
  const kept = d3.sum(words ?? [], (word) => (word.added || word.removed ? 0 : word.value.trim().length));
  return kept >= DIFF.leastAlike * Math.min(removed.value.length, added.value.length) ? words : null;
}

function changedLines(tag, text, words) {
  const [own, other] = tag === "ins" ? ["added", "removed"] : ["removed", "added"];
  const marked = (word) => (word[own] ? element("mark", {}, word.value) : word.value);
  return element(tag, {}, words ? words.filter((word) => !word[other]).map(marked) : text);
}

function unchangedLines(lines) {
  const block = (some) => element("div", { class: "same" }, some.join("\n"));
  const hidden = lines.slice(DIFF.contextLines, -DIFF.contextLines);
  if (hidden.length < DIFF.contextLines) return block(lines);
  return [
    block(lines.slice(0, DIFF.contextLines)),
    folded(plural(hidden.length, "unchanged line"), () => block(hidden)),
    block(lines.slice(-DIFF.contextLines)),
  ];
}
