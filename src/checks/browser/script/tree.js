// The page as it is drawn: one tree through shadow roots and frames, and where each part shows.
// The files of this folder share one scope, and run in each document before its own scripts.

/** @typedef {{x: number, y: number, w: number, h: number}} Box In the top window's pixels. */
/**
 * @typedef {object} View What is left of a box after clipping.
 * @property {Box} pictured The part that the picture shows.
 * @property {Box} reachable The part that a user could scroll to.
 */

const SHADOW = Symbol.for("harness.shadow");
const NOWHERE = { x: 0, y: 0, w: 0, h: 0 };
const EVERYWHERE = { x: -1e8, y: -1e8, w: 2e8, h: 2e8 };

/** @type {Map<Element, View>} */
const views = new Map();
let windowBox = NOWHERE;
let pictureBox = NOWHERE;

/** Forgets the last layout. @param {boolean} fullPage */
function measureAfresh(fullPage) {
  views.clear();
  windowBox = { x: 0, y: 0, w: visualViewport?.width ?? innerWidth, h: visualViewport?.height ?? innerHeight };
  pictureBox = { ...windowBox, h: Math.max(windowBox.h, fullPage ? scroller(document).scrollHeight : 0) };
}

/** @param {Document} owner */
function scroller(owner) {
  return owner.scrollingElement ?? owner.documentElement;
}

/** @param {Node} node @returns {node is HTMLElement} */
function isElement(node) {
  return node.nodeType === 1;
}

/** @param {Node} node @returns {node is Text} */
function isText(node) {
  return node.nodeType === 3;
}

/** Closed ones too. @param {Element} element @returns {ShadowRoot | undefined} */
function shadowOf(element) {
  return element.shadowRoot ?? Reflect.get(element, SHADOW);
}

/** Null for a frame of another origin. @param {Element} element @returns {Element | null} */
function frameRootOf(element) {
  const isFrame = element.localName === "iframe" || element.localName === "frame";
  return (isFrame && /** @type {HTMLIFrameElement} */ (element).contentDocument?.documentElement) || null;
}

/** @param {Element} element @returns {Iterable<Node>} */
function childrenOf(element) {
  const frameRoot = frameRootOf(element);
  if (frameRoot) return [frameRoot];
  const slotted = element.localName === "slot" ? /** @type {HTMLSlotElement} */ (element).assignedNodes() : [];
  return slotted.length > 0 ? slotted : (shadowOf(element) ?? element).childNodes;
}

/** @param {Element | Text} node @returns {Element | null} */
function parentOf(node) {
  const parent = node.assignedSlot ?? node.parentNode;
  if (!parent || isElement(parent)) return parent;
  return parent.nodeType === 9 ? frameOf(node.ownerDocument) : /** @type {ShadowRoot} */ (parent).host;
}

/** @param {Document} owner */
function frameOf(owner) {
  return owner === document ? null : (owner.defaultView?.frameElement ?? null);
}

/** The element itself, then its ancestors. @param {Element | null} element */
function* lineOf(element) {
  for (let at = element; at; at = parentOf(at)) yield at;
}

/** @param {Element} outer @param {Element} inner */
function holds(outer, inner) {
  return [...lineOf(inner)].includes(outer);
}

/** @param {Box} a @param {Box} b @returns {Box} */
function overlap(a, b) {
  const [x, y] = [Math.max(a.x, b.x), Math.max(a.y, b.y)];
  const [w, h] = [Math.min(a.x + a.w, b.x + b.w) - x, Math.min(a.y + a.h, b.y + b.h) - y];
  return w > 0 && h > 0 ? { x, y, w, h } : NOWHERE;
}

/** @param {Box} a @param {Box} b @returns {Box} */
function union(a, b) {
  const [x, y] = [Math.min(a.x, b.x), Math.min(a.y, b.y)];
  return { x, y, w: Math.max(a.x + a.w, b.x + b.w) - x, h: Math.max(a.y + a.h, b.y + b.h) - y };
}

/** Text for screen readers is kept in a box of one pixel. @param {Box} box */
function hasSize(box) {
  return box.w >= 2 && box.h >= 2;
}

/** @param {Box} box */
function shareOfWindow(box) {
  const inside = overlap(box, windowBox);
  return (inside.w * inside.h) / (windowBox.w * windowBox.h || 1);
}

/** @param {Document} owner @returns {{x: number, y: number}} */
function originOf(owner) {
  const frame = frameOf(owner);
  if (!frame) return NOWHERE;
  const { x, y } = boxOf(frame);
  return { x: x + frame.clientLeft, y: y + frame.clientTop };
}

/** @param {DOMRect} rect @param {Document} owner @returns {Box} */
function toBox(rect, owner) {
  const origin = originOf(owner);
  return { x: rect.x + origin.x, y: rect.y + origin.y, w: rect.width, h: rect.height };
}

/** @param {Element} element */
function boxOf(element) {
  return toBox(element.getBoundingClientRect(), element.ownerDocument);
}

/** One for each line. @param {Text} text */
function boxesOf(text, start = 0, end = text.length) {
  const range = text.ownerDocument.createRange();
  range.setStart(text, start);
  range.setEnd(text, end);
  return [...range.getClientRects()].map((rect) => toBox(rect, text.ownerDocument));
}

/** @param {Document} owner @returns {View} */
function viewOfDocument(owner) {
  const frame = frameOf(owner);
  if (frame) return clipped(viewAround(frame), boxOf(frame), true);
  const { scrollLeft, scrollTop, scrollWidth, clientWidth } = scroller(owner);
  const leftward = getComputedStyle(owner.documentElement).direction === "rtl" ? scrollWidth - clientWidth : 0;
  return { pictured: pictureBox, reachable: { x: -scrollLeft - leftward, y: -scrollTop, w: 1e8, h: 1e8 } };
}

/** @param {View} view @param {Box} box @param {boolean} scrolls @returns {View} */
function clipped(view, box, scrolls) {
  const reachable = overlap(view.reachable, box);
  return { pictured: overlap(view.pictured, box), reachable: scrolls && hasSize(reachable) ? EVERYWHERE : reachable };
}

/** The clipping of an element's own box. @param {Element} element @returns {View} */
function viewAround(element) {
  const { position } = getComputedStyle(element);
  for (const parent of lineOf(position === "fixed" ? null : parentOf(element))) {
    if (parent.ownerDocument !== element.ownerDocument) break;
    if (position !== "absolute" || getComputedStyle(parent).position !== "static") return viewInside(parent);
  }
  return viewOfDocument(element.ownerDocument);
}

/** The clipping of what an element holds. @param {Element} element @returns {View} */
function viewInside(element) {
  let view = views.get(element);
  if (view) return view;
  view = viewAround(element);
  const { overflowX, overflowY, display } = getComputedStyle(element);
  const hasOwnBox = !/^(html|body)$/.test(element.localName) && !/^(inline|contents)$/.test(display);
  if (hasOwnBox && overflowX !== "visible" && overflowY !== "visible") {
    view = clipped(view, boxOf(element), /auto|scroll/.test(overflowX + overflowY));
  }
  views.set(element, view);
  return view;
}

/** Whether its styles let it be seen. @param {Element} element @returns {boolean} */
function isDrawn(element) {
  const parent = parentOf(element);
  if (getComputedStyle(element).display === "contents") return parent !== null && isDrawn(parent);
  const frame = frameOf(element.ownerDocument);
  return element.checkVisibility({ checkOpacity: true, checkVisibilityCSS: true }) && (!frame || isDrawn(frame));
}

/** @param {Element} element @returns {boolean} */
function isVisible(element) {
  if (!isDrawn(element)) return false;
  if (hasSize(overlap(boxOf(element), viewAround(element).reachable))) return true;
  return [...childrenOf(element)].some((child) => isElement(child) && isVisible(child));
}

/** @param {Element} element */
function opacityOf(element) {
  return [...lineOf(element)].reduce((all, at) => all * Number(getComputedStyle(at).opacity), 1);
}

/** Whether its own text can be seen. @param {Element} element */
function showsText(element) {
  if (!isDrawn(element) || element.matches("details:not([open])") || opacityOf(element) < 0.06) return false;
  const style = getComputedStyle(element);
  if (element.namespaceURI?.endsWith("svg") || colourOf(style.webkitTextFillColor).alpha > 0.05) return true;
  const isStencil = [...lineOf(element)].some((at) => getComputedStyle(at).backgroundClip.includes("text"));
  return isStencil || style.textShadow !== "none" || parseFloat(style.webkitTextStrokeWidth) > 0;
}

/** @type {Map<string, {red: number, green: number, blue: number, alpha: number}>} */
const colours = new Map();
/** @type {OffscreenCanvasRenderingContext2D | null} */
let palette = null;

/** @param {string} css A computed colour, in any colour space. */
function colourOf(css) {
  let colour = colours.get(css);
  if (colour) return colour;
  let [red = 0, green = 0, blue = 0, alpha = 1] = (css.match(/[\d.]+/g) ?? []).map(Number);
  if (!css.startsWith("rgb") && (palette ??= new OffscreenCanvas(1, 1).getContext("2d"))) {
    palette.clearRect(0, 0, 1, 1);
    palette.fillStyle = css;
    palette.fillRect(0, 0, 1, 1);
    [red, green, blue, alpha] = palette.getImageData(0, 0, 1, 1).data;
    alpha /= 255;
  }
  colour = { red, green, blue, alpha };
  colours.set(css, colour);
  return colour;
}

/** What lies over an element at the middle of a box, topmost first. @param {Element} element @param {Box} box */
function elementsOver(element, box) {
  const root = /** @type {Document | ShadowRoot} */ (element.getRootNode());
  const origin = originOf(element.ownerDocument);
  const stack = root.elementsFromPoint(box.x + box.w / 2 - origin.x, box.y + box.h / 2 - origin.y);
  // An element that takes no pointer events is not in the stack, and nothing can be told.
  return stack.slice(0, Math.max(stack.indexOf(element), 0)).filter((over) => !holds(element, over));
}

/** The opaque element that hides this place. @param {Element} element @param {Box} box */
function coverOf(element, box) {
  return elementsOver(element, box).find((over) => {
    const frameBody = frameRootOf(over)?.querySelector("body");
    const fill = (/** @type {Element} */ at) => colourOf(getComputedStyle(at).backgroundColor).alpha;
    return Math.max(fill(over), frameBody ? fill(frameBody) : 0) * opacityOf(over) >= 0.95;
  });
}
