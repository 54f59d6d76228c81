// Unpacks the index and the transcripts, each only when a view needs it. packing.py made them.

import { element } from "./elements.js";
import { run } from "./run.js";

const { d3, document } = globalThis;
const pageRead = new Promise((done) => document.addEventListener("DOMContentLoaded", done));
let index;
let latest = {};

async function unpacked(packed) {
  const characters = atob(packed);
  const bytes = new Uint8Array(characters.length);
  for (let at = 0; at < bytes.length; at++) bytes[at] = characters.charCodeAt(at);
  const content = await new Response(new Response(bytes).body.pipeThrough(new DecompressionStream("deflate"))).json();
  const textOf = (number) => {
    const entry = content.texts[number] ?? null;
    return Array.isArray(entry) ? entry.map(textOf).join("") : entry;
  };
  return { ...content, textOf };
}

async function fromPage(name) {
  await pageRead;
  const holder = document.getElementById(`packed-${name}`);
  if (!holder) throw new Error("This file is cut short. Write the report again.");
  return holder.content.textContent;
}

function fromSideFile(number) {
  const src = `transcripts/chunk-${number}.js`;
  return new Promise((resolve, reject) => {
    const finish = () => {
      script.remove();
      if (script.dataset.packed) resolve(script.dataset.packed);
      else reject(new Error(`Cannot read ${src}. Keep the folder “transcripts” beside this page.`));
    };
    const script = element("script", { src, load: finish, error: finish });
    document.head.append(script);
  });
}

export async function loadIndex() {
  index ??= fromPage("index").then(unpacked);
  return await index;
}

// A function that gives an arm's episodes of this task.
export async function loadTask(task) {
  const number = d3.bisectRight(run.chunkEnds, task);
  if (latest.number !== number) {
    latest = { chunk: await unpacked(await (run.sideFiles ? fromSideFile(number) : fromPage(number))), number };
  }
  const { transcripts, textOf } = latest.chunk;
  const { rows, episodes, files } = transcripts[task];
  const requirements = rows.map((row) => ({ ...row, description: textOf(row.description) }));
  const attachments = files.map((file) => ({ ...file, content: () => textOf(file.content) }));
  const unpack = (episode) => ({ ...unpackEpisode(episode, requirements, textOf), attachments, task });
  return (arm) => episodes.filter((each) => each.arm === arm).map(unpack);
}

function unpackEpisode(episode, requirements, textOf) {
  const attempts = [];
  const messages = (prompt) => prompt.map(([role, text]) => ({ role, text: textOf(text) }));
  for (const stored of episode.attempts) {
    const { passed, score, verdicts, answer, prompt } = stored;
    const [number, before] = [attempts.length + 1, attempts.at(-1)];
    // The independent arm samples on after a pass, where a loop would have stopped.
    const looping = before && !attempts.some((each) => each.passed);
    const revised = stored.revises ? attempts[stored.revises - 1] : before;
    const marks = requirements.map(({ heldOut }, row) => {
      if (episode.broke.some((each) => each.attempt === number && each.row === row)) return "broke";
      if (looping && !heldOut && verdicts[row] === "1" && revised.verdicts[row] === "0") return "fixed";
      return { 1: "met", 0: "unmet" }[verdicts[row]] ?? "ungraded";
    });
    attempts.push({
      ...{ ...stored, number, before, revised, marks },
      answer: textOf(answer),
      feedback: textOf(stored.feedback),
      details: new Map(stored.details.map((pair) => pair.map(textOf))),
      prompt: messages(prompt),
      exchanges: stored.exchanges.map(([role, asked, reply]) => ({
        role,
        isACall: asked.length > 0,
        prompt: () => messages(asked),
        reply: textOf(reply),
      })),
      // Equal texts have equal numbers, so this tells whether two arms took the same step.
      identity: JSON.stringify([before?.feedback, prompt, answer, passed, score, marks]),
    });
  }
  return { ...episode, requirements, attempts, solved: attempts.some(({ passed }) => passed) };
}
