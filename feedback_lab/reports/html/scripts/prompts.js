// What each model was sent: the actor between attempts, and the critic, the history and the judge.

import { element, folded, plural } from "./elements.js";

const CALLERS = { actor: "Agent", critic: "Critic", history: "Summariser", judge: "Judge" };

// The length of the whole lines and sentences that two texts open with.
export function commonStart(a, b) {
  if (b.startsWith(a) && /^(\n|$)/.test(b.slice(a.length, a.length + 1))) return a.length;
  let end = 0;
  for (let at = 0; at < a.length && a[at] === b[at]; at++) {
    if (a[at] === "\n" || (a[at] === " " && ".:?!".includes(a[at - 1]))) end = at + 1;
  }
  return end;
}

export function textBlock(title, text, kind = "") {
  return [element("h5", {}, title), element("div", { class: `text ${kind}` }, text || element("i", {}, "(empty)"))];
}

export function promptView(prompt) {
  return prompt.map(({ role, text }) => textBlock(role, text));
}

// An image is shown, and a PDF is saved, since the page's policy lets nothing else be embedded.
export function filesOfTaskView(files) {
  const view = ({ name, type, content }) => {
    const address = `data:${type};base64,${content()}`;
    const link = element("a", { href: address, download: name }, name);
    const image = type.startsWith("image/") && element("img", { src: address, alt: name });
    return element("figure", {}, image, element("figcaption", {}, link));
  };
  return files.length && element("div", { class: "attachments" }, files.map(view));
}

// Each prompt beside its reply. The critic's and the history's calls are kept with the attempt that they are about.
export function callsView(attempt, role) {
  const calls = attempt?.exchanges.filter((each) => each.role === role && each.isACall) ?? [];
  const callView = ({ prompt, reply }) =>
    element(
      "div",
      { class: "sides call" },
      element("div", {}, prompt().map(({ role, text }) => textBlock(`Prompt: ${role}`, text))),
      element("div", {}, textBlock("Reply", reply)),
    );
  const title = `${CALLERS[role]}’s ${
    calls.length > 1 ? `${plural(calls.length, "prompt")} and replies` : "prompt and reply"
  }`;
  return calls.length && folded(title, () => calls.map(callView));
}

// The prompt without the task, which is what the first prompt holds.
function addedTo(opening, prompt) {
  const left = [...opening];
  return prompt.flatMap(({ role, text }) => {
    const at = left.findIndex((each) => each.role === role && commonStart(each.text, text));
    const added = at < 0 ? text : text.slice(commonStart(left.splice(at, 1)[0].text, text)).trim();
    return added ? [{ role, text: added }] : [];
  });
}

// A history may summarise, cut or drop the feedback, so feedback alone could show words that the actor never got.
export function sentView({ attempts }, { before, prompt, summarised }) {
  if (!before?.feedback) return null;
  const title = `Feedback on attempt ${before.number}`;
  const added = addedTo(attempts[0].prompt, prompt);
  const sent = added.some(({ role, text }) => role !== "assistant" && text.includes(before.feedback.trim()));
  if (!prompt.length || (sent && !summarised)) return textBlock(title, before.feedback, "feedback");
  const heading = (
    role,
  ) => (role === "assistant" ? "An earlier answer that the model was shown" : "What the model was sent");
  return [
    added.map(({ role, text }) => textBlock(heading(role), text, "sent")),
    !added.length && element("h5", {}, "The model was sent only the task"),
    !sent &&
    folded(
      `${title}, which the model did not get in these words`,
      () => element("div", { class: "text feedback" }, before.feedback),
    ),
  ];
}
