// An answer against the one before: by line, and by word within lines that are alike.

import { element, folded, plural } from "./elements.js";

const { d3, Diff } = globalThis;
const DIFF = { contextLines: 3, leastAlike: 0.4, limits: { maxEditLength: 1000 } };

export function diffView(before, after) {
  return linesView(`${before}\n`, `${after}\n`);
}

// A repository's answers are patches against its workspace. This shows each file that two of them leave different.
export function filesView(earlier, later) {
  const sides = [earlier, later].map(filesOf);
  return d3.sort(new Set(sides.flatMap((side) => [...side.keys()]))).flatMap((path) => {
    const files = sides.map((side) => side.get(path) ?? { lines: [] });
    const quoted = files.flatMap(({ lines }) => lines.filter(({ sign }) => sign !== "+"));
    const known = new Map(quoted.map(({ number, text }) => [number, text]));
    const [before, after] = files.map(({ lines }) => rebuilt(known, lines));
    const [was, now] = files.map(({ fate }) => fate);
    if (before === after && was === now) return [];
    const fate = was !== now && (now ?? { new: "deleted", deleted: "new" }[was]);
    const title = element("h6", {}, element("code", {}, path), fate && element("span", { class: "tag" }, fate));
    return element("section", { class: "file" }, title, linesView(before, after));
  });
}

// By path, the lines that a patch quotes. A new line has the number of the old line that follows it.
function filesOf(patch) {
  const files = new Map();
  let file, number;
  for (const line of patch.split("\n")) {
    const [header, hunk] = [/^diff --git a\/(.+) b\/\1$/.exec(line), /^@@ -(\d+)(,0 )?/.exec(line)];
    if (header) {
      [file, number] = [{ lines: [] }, null];
      files.set(header[1], file);
    } else if (hunk) number = Number(hunk[1]) + (hunk[2] ? 1 : 0);
    else if (file && number === null) file.fate ??= /^(new|deleted) file/.exec(line)?.[1];
    else if (file && /^[ +-]/.test(line)) {
      file.lines.push({ sign: line[0], text: line.slice(1), number: line[0] === "+" ? number : number++ });
    }
  }
  return files;
}

// Only the lines that either patch quotes are known. Dots stand for each stretch of the others.
function rebuilt(known, changed) {
  const added = d3.group(changed.filter(({ sign }) => sign === "+"), ({ number }) => number);
  const removed = new Set(changed.filter(({ sign }) => sign === "-").map(({ number }) => number));
  const lines = d3.sort(new Set([...known.keys(), ...added.keys()])).flatMap((number) => [
    ...(known.has(number) && number > 1 && !known.has(number - 1) ? ["⋯"] : []),
    ...(added.get(number) ?? []).map(({ text }) => text),
    ...(known.has(number) && !removed.has(number) ? [known.get(number)] : []),
  ]);
  return lines.map((line) => `${line}\n`).join("");
}

function linesView(before, after) {
  const whole = [
    { removed: true, value: before },
    { added: true, value: after },
  ];
  const parts = Diff.diffLines(before, after, DIFF.limits) ?? whole;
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
