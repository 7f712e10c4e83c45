// Draws the parts that src/extension/report sends, changing only what differs, so that focus, scroll, selection and
// open sections outlast each update. Nothing here parses HTML.
/* global acquireVsCodeApi, document, window */
const editor = acquireVsCodeApi();
const main = document.querySelector('main');
const drawnFrom = new WeakMap();

window.addEventListener('message', ({ data: { parts, key, text } }) => (parts ? redraw(parts) : showText(key, text)));

main.addEventListener('click', ({ target }) => {
  const { action, key } = target.closest('[data-action]')?.dataset ?? {};
  if (action) editor.postMessage({ action, key });
});

main.addEventListener('toggle', ({ target }) => reportToggle(target), { capture: true });

editor.postMessage({ action: 'draw' });

/** The browser holds the top of the window still. What has the focus, if it is in sight, matters more. */
function redraw(parts) {
  const focused = document.activeElement;
  const { top } = focused.getBoundingClientRect();
  const isInSight = main.contains(focused) && window.scrollY > 0 && top >= 0 && top < window.innerHeight;
  patchChildren(main, parts);
  if (isInSight && focused.isConnected) window.scrollBy(0, focused.getBoundingClientRect().top - top);
  // An element that moves loses the focus.
  if (document.hasFocus() && document.activeElement !== focused) focused.focus({ preventScroll: true });
}

function reportToggle({ open, classList, dataset: { key } }) {
  if (classList.contains('unit')) editor.postMessage({ action: open ? 'opened' : 'closed', key });
  else if (open) editor.postMessage({ action: 'read', key });
}

function showText(key, text) {
  const fold = [...main.querySelectorAll('details.text')].find(({ dataset }) => dataset.key === key);
  if (fold) fold.querySelector('pre').textContent = text;
}

/** A part takes over the node with its key or, if it has none, the next keyless one with its tag. */
function patchChildren(parent, parts) {
  const spare = new Map();
  for (const node of parent.childNodes) {
    const identity = identityOf(drawnFrom.get(node));
    if (!spare.has(identity)) spare.set(identity, []);
    spare.get(identity).push(node);
  }
  const nodes = parts.map((part) => patch(spare.get(identityOf(part))?.shift() ?? create(part), part));
  for (const node of [...spare.values()].flat()) node.remove();
  let next = parent.firstChild;
  for (const node of nodes) {
    if (node === next) next = next.nextSibling;
    else if (node.parentNode && parent.moveBefore) parent.moveBefore(node, next);
    else parent.insertBefore(node, next);
  }
}

function identityOf(part) {
  return typeof part === 'string' ? '' : `${part.tag} ${part.attributes['data-key']}`;
}

function create(part) {
  if (typeof part === 'string') return document.createTextNode(part);
  if (part.tag === 'svg' || part.tag === 'path')
    return document.createElementNS('http://www.w3.org/2000/svg', part.tag);
  const element = document.createElement(part.tag);
  element.toggleAttribute('open', part.attributes.open !== undefined);
  return element;
}

function patch(node, part) {
  const before = drawnFrom.get(node)?.attributes ?? {};
  drawnFrom.set(node, part);
  if (typeof part === 'string') {
    if (node.data !== part) node.data = part;
    return node;
  }
  // Once drawn, whether a section is open is the reader's affair, and a `pre` is filled on request.
  for (const name of Object.keys({ ...before, ...part.attributes })) {
    const value = part.attributes[name];
    if (name === 'open' || value === before[name]) continue;
    if (name.startsWith('--')) node.style.setProperty(name, value ?? '');
    else if (value === undefined) node.removeAttribute(name);
    else node.setAttribute(name, value);
  }
  if (part.tag !== 'pre') patchChildren(node, part.children);
  return node;
}
