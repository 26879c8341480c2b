// Builds elements. A string child is always a text node, so users' text is never markup.

function build(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else if (value !== false && value != null) node.setAttribute(name, value === true ? "" : value);
  }
  return fill(node, children);
}

export const el = (tag, attributes = {}, ...children) => build(document.createElement(tag), attributes, children);

export const svg = (tag, attributes = {}, ...children) =>
  build(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

/** Replaces a node's children, skipping those that are null, false or empty. */
export function fill(node, ...children) {
  node.replaceChildren(...children.flat(Infinity).filter(Boolean));
  return node;
}

export const button = (label, onclick, attributes = {}) =>
  el("button", { type: "button", onclick, ...attributes }, label);

export const card = (title, ...children) => el("section", { class: "card" }, el("h2", {}, title), children);

export const field = (label, control) => el("label", { class: "field" }, label, control);

/** `options` are [value, label] pairs. */
export const select = (name, options, chosen) =>
  el(
    "select",
    { name },
    options.map(([value, label]) => el("option", { value, selected: value === chosen }, label)),
  );

/** The server's messages put option names between backticks. */
export function notice(message, attributes = {}) {
  const parts = message
    .replace(/^./, (first) => first.toUpperCase())
    .split("`")
    .map((part, place) => (place % 2 ? el("code", {}, part) : part));
  return el("p", { class: "notice", ...attributes }, parts);
}

export const problem = (message) => notice(message, { class: "notice problem", role: "alert" });

export const warnings = (list) => list.map((warning) => notice(warning.message));

/** `pairs` are [term, description]; one with no description is left out. */
export const facts = (pairs) =>
  el(
    "dl",
    { class: "facts" },
    pairs.map(([term, text]) => text && [el("dt", {}, term), el("dd", {}, text)]),
  );

/** A form that hands `submit` the fields that are filled in. */
export function form(submit, ...children) {
  const onsubmit = (event) => {
    event.preventDefault();
    submit(Object.fromEntries([...new FormData(event.target)].filter(([, value]) => value.trim() !== "")));
  };
  return el("form", { onsubmit }, children);
}
