// Builds elements. Text only ever becomes a text node, so markup in it stays text.

const { document } = globalThis;
const HOLDS_NAMES = new Set(["a", "h2", "h3", "th", "span", "p"]);
const JOINT = /(?<=[/,_])(?=[^\s\d])|(?<=\S)(?=[@(])/;

export function element(tag, attributes, ...children) {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") node.addEventListener(name, value);
    else if (![undefined, null, false].includes(value)) node.setAttribute(name, value === true ? "" : value);
  }
  for (const child of children.flat(Infinity).filter(Boolean)) {
    node.append(...(typeof child === "string" && HOLDS_NAMES.has(tag) ? breakable(child) : [child]));
  }
  return node;
}

// A long name then breaks between its parts, and not within a word.
function breakable(text) {
  return text.split(JOINT).flatMap((part, at) => (at ? [document.createElement("wbr"), part] : [part]));
}

export function address(place) {
  return `#${new URLSearchParams(Object.entries(place).filter(([, value]) => value !== undefined))}`;
}

export function link(place, ...children) {
  return element("a", { href: address(place) }, children);
}

export function notice(...children) {
  return element("p", { class: "notice" }, children);
}

// Filled on first opening, since a prompt can run to hundreds of kilobytes.
export function folded(title, content) {
  const details = element("details", {}, element("summary", {}, title));
  details.addEventListener("toggle", () => details.append(element("div", {}, content())), { once: true });
  return details;
}

export function scrolling(label, content) {
  return element("div", { class: "scroll", tabindex: 0, role: "region", "aria-label": label }, content);
}

// A menu that sets `key` in the address. Options are pairs of a value and its wording.
export function menu(label, key, chosen, options) {
  const change = ({ target }) => {
    const place = Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
    location.replace(address({ ...place, [key]: target.value, at: undefined }));
  };
  const items = options.map(([value, text]) => element("option", { value, selected: value === chosen }, text));
  return element("label", {}, element("span", {}, label), element("select", { id: `menu-${key}`, change }, items));
}

export function plural(count, noun) {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}
