// Draws sketches into the document, and changes only what differs from the last drawing, so that
// scroll, focus, typing and open <details> survive an update. Text only ever becomes text nodes.

const SVG_TAGS = new Set(['svg', 'path']);

/** @type {WeakMap<Node, Props>} */
const drawnProps = new WeakMap();

/** @param {Child} child @returns {(Sketch | string)[]} */
function flatten(child) {
  if (Array.isArray(child)) return child.flatMap(flatten);
  if (child === false || child === null || child === undefined || child === '') return [];
  return [typeof child === 'number' ? String(child) : child];
}

/**
 * @param {string} selector a tag with any classes, as in "a.button.primary"
 * @param {Props | null} [props] attributes, on… handlers, --custom properties and a key
 * @param {Child[]} children
 * @returns {Sketch}
 */
export function h(selector, props, ...children) {
  const [tag, ...classes] = selector.split('.');
  if (props?.class) classes.push(String(props.class));
  return {
    tag,
    props: { ...props, class: classes.join(' ') || null },
    children: flatten(children),
  };
}

/** @param {HTMLElement} element @param {string} name @param {Props[string]} value */
function setProp(element, name, value) {
  if (name.startsWith('on') || name === 'value') Reflect.set(element, name, value ?? '');
  else if (name.startsWith('--')) element.style.setProperty(name, String(value ?? ''));
  else if (value === false || value === null || value === undefined) element.removeAttribute(name);
  else element.setAttribute(name, value === true ? '' : String(value));
}

/** @param {Node} node @param {Sketch | string} sketch */
function update(node, sketch) {
  if (typeof sketch === 'string') {
    if (node.nodeValue !== sketch) node.nodeValue = sketch;
    return;
  }
  const element = /** @type {HTMLElement} */ (node);
  // Children first, since a <select> takes a value only from among its options.
  draw(element, sketch.children);
  const before = drawnProps.get(node) ?? {};
  for (const name of Object.keys({ ...before, ...sketch.props })) {
    if (name !== 'key' && before[name] !== sketch.props[name])
      setProp(element, name, sketch.props[name]);
  }
  drawnProps.set(node, sketch.props);
}

/** @param {Sketch | string} sketch @returns {ChildNode} */
function create(sketch) {
  if (typeof sketch === 'string') return document.createTextNode(sketch);
  return SVG_TAGS.has(sketch.tag)
    ? document.createElementNS('http://www.w3.org/2000/svg', sketch.tag)
    : document.createElement(sketch.tag);
}

/** @param {string} tag @param {Props} [props] */
const identity = (tag, props) => `${tag} ${props?.key ?? props?.class ?? ''}`;

/** Makes the parent's children match. @param {Element} parent @param {Child} content */
export function draw(parent, content) {
  /** @type {Map<string, ChildNode[]>} The last first. */
  const spare = new Map();
  for (const node of [...parent.childNodes].reverse()) {
    const id = identity(node.nodeName.toLowerCase(), drawnProps.get(node));
    if (!spare.get(id)?.push(node)) spare.set(id, [node]);
  }
  const nodes = flatten(content).map((sketch) => {
    const id = typeof sketch === 'string' ? identity('#text') : identity(sketch.tag, sketch.props);
    const node = spare.get(id)?.pop() ?? create(sketch);
    update(node, sketch);
    return node;
  });
  for (const node of [...spare.values()].flat()) node.remove();

  // A node that is moved loses the focus, so the others move round the one that has it.
  let next = parent.firstChild;
  for (const node of nodes) {
    const stays = node === next || node.contains(document.activeElement);
    if (stays) next = node.nextSibling;
    else parent.insertBefore(node, next);
  }
}
