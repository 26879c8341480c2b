// Views are plain descriptions, which `patch` makes the document match. A string is always a text node, so users' text
// is never markup. Elements that stay keep their focus, their scroll position and what was typed into them.

const SVG = "http://www.w3.org/2000/svg";
/** @type {WeakMap<Node, View>} */
const shown = new WeakMap();

/** @type {(children: Child) => (View | string)[]} */
const flatten = (children) => (Array.isArray(children) ? children.flatMap(flatten) : children ? [children] : []);

/** `key` in `props` tells apart elements that must not pass for each other.
 * @type {(tag: string, props?: Props, ...children: Child[]) => View} */
export const el = (tag, props = {}, ...children) => ({ tag, props, children: flatten(children) });

/** @type {(view: View | string | undefined) => string} */
const identity = (view) =>
  typeof view === "object" ? [view.tag, view.props.class, view.props.name, view.props.key].join("\n") : "";

/** @type {(parent: Element, children: Child) => void} */
export function patch(parent, children) {
  /** @type {Map<string, ChildNode[]>} */
  const spare = new Map();
  for (const node of [...parent.childNodes].reverse()) {
    const name = identity(shown.get(node));
    spare.get(name)?.push(node) ?? spare.set(name, [node]);
  }
  const views = flatten(children);
  const nodes = views.map((view) => spare.get(identity(view))?.pop() ?? create(parent, view));
  // Moving an element takes its focus, so those that go are removed first.
  for (const node of [...spare.values()].flat()) node.remove();
  let next = parent.firstChild;
  for (const [place, view] of views.entries()) {
    const node = nodes[place];
    if (node === next) next = node.nextSibling;
    else parent.insertBefore(node, next);
    if (typeof view !== "string") update(/** @type {HTMLElement} */ (node), view);
    else if (node.nodeValue !== view) node.nodeValue = view;
  }
}

/** @type {(parent: Element, view: View | string) => ChildNode} */
function create(parent, view) {
  if (typeof view === "string") return new Text();
  const isDrawn = view.tag === "svg" || parent.namespaceURI === SVG;
  return isDrawn ? document.createElementNS(SVG, view.tag) : document.createElement(view.tag);
}

/** @type {(node: HTMLElement, view: View) => void} */
function update(node, view) {
  const before = shown.get(node)?.props ?? {};
  shown.set(node, view);
  // A custom element has its own children. A list's options must be there before its value is set.
  if (!view.tag.includes("-")) patch(node, view.children);
  for (const name of Object.keys({ ...before, ...view.props })) {
    const value = view.props[name];
    if (value === before[name] || name === "key") continue;
    if (name === "style") Object.assign(node.style, value);
    else if (name.startsWith("on") || name === "spec") Reflect.set(node, name, value);
    else if (name === "value") Reflect.set(node, name, value ?? "");
    else if (value === false || value == null) node.removeAttribute(name);
    else node.setAttribute(name, value === true ? "" : String(value));
  }
}
