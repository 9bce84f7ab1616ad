// Finds visible texts and elements.

/** @typedef {{element: Element, node?: Text, start: number, text: string}} Piece */

const UNRENDERED = "head, script, style, noscript, template";
const BUTTON_INPUTS = "input:is([type=submit], [type=button], [type=reset])";

/** What a field shows, which is in no text node. @param {Element} element */
function fieldText(element) {
  if (element.localName === "select") {
    const list = /** @type {HTMLSelectElement} */ (element);
    return [...(list.multiple || list.size > 1 ? list.options : list.selectedOptions)].map((option) => option.label).join(" ");
  }
  if (!element.matches("textarea, input:not([type=password], [type=checkbox], [type=radio], [type=range], [type=color])")) return "";
  const field = /** @type {HTMLInputElement} */ (element);
  return field.value || field.placeholder;
}

/** The text of `::before` and `::after`. @param {Element} element */
function generatedText(element) {
  const contents = ["::before", "::after"].map((part) => getComputedStyle(element, part).content);
  return contents.map((content) => /^"(.*)"$/.exec(content)?.[1] ?? "").join("");
}

/** The rendered text under an element, with the node behind each part. @param {Element} root */
function readText(root) {
  /** @type {Piece[]} */
  const pieces = [];
  let whole = "";
  /** @param {Element} element @param {string} text @param {Text} [node] */
  const add = (element, text, node) => {
    pieces.push({ element, node, start: whole.length, text });
    whole += text;
  };
  /** @param {Element} element */
  const visit = (element) => {
    const { display } = getComputedStyle(element);
    if (display === "none" || element.matches(UNRENDERED)) return;
    const gap = element.localName === "br" || !/^(inline|contents|ruby)/.test(display) ? "\n" : "";
    whole += gap;
    if (element.matches("input, textarea, select")) {
      add(element, fieldText(element));
    } else {
      for (const child of childrenOf(element)) {
        if (isText(child)) add(element, child.data, child);
        else if (isElement(child)) visit(child);
      }
    }
    whole += gap;
  };
  visit(root);
  return { whole, pieces };
}

/** Any white space matches any other, and a line may end between two Chinese characters. @param {string} text */
function patternOf(text) {
  const escaped = text.trim().replace(/[.*+?^${}()|[\]\\]/g, "\\$&");
  return new RegExp(escaped.replace(/\s+/g, "\\s+").replace(/[\u3000-\u9fff](?=[\u3000-\u9fff])/g, "$&\\s*"), "giu");
}

/** The parts that a stretch of the whole text is drawn in. @param {Piece[]} pieces @param {number} from @param {number} to */
function partsBetween(pieces, from, to) {
  let [first, last] = [0, pieces.length];
  while (first < last) {
    const middle = (first + last) >> 1;
    if (pieces[middle].start + pieces[middle].text.length > from) last = middle;
    else first = middle + 1;
  }
  while (last < pieces.length && pieces[last].start < to) last += 1;
  return pieces.slice(first, last).filter(({ text }) => text.trim()).map(({ element, node, start, text }) => ({
    element,
    boxes: node ? boxesOf(node, Math.max(from - start, 0), Math.min(to - start, text.length)) : [boxOf(element)],
  }));
}

/** Each place where the text is written, as its parts. @param {ReturnType<readText>} page @param {string} text */
function* occurrences({ whole, pieces }, text) {
  for (const { index, 0: found } of whole.matchAll(patternOf(text))) {
    const parts = partsBetween(pieces, index, index + found.length);
    const isRestyled = parts.some(({ element }) => getComputedStyle(element).textTransform !== "none");
    if (isRestyled || found.replace(/\s/g, "") === text.replace(/\s/g, "")) yield parts;
  }
}

/**
 * Where a user can see the text: a box that the picture must confirm, or null for a place outside it.
 * @param {ReturnType<readText>} page @param {string} text
 */
function sightingsOf(page, text) {
  /** @type {(Box | null)[]} */
  const sightings = [];
  for (const parts of occurrences(page, text)) {
    const isSeen = parts.every(({ element, boxes }) => {
      return showsText(element) && boxes.some((box) => hasSize(overlap(box, viewInside(element).reachable)));
    });
    if (!isSeen || parts.length === 0) continue;
    const [{ element, boxes }] = parts;
    const box = boxes.map((line) => overlap(line, viewInside(element).pictured)).find((line) => line.w >= 4 && line.h >= 8);
    const cover = box && coverOf(element, box);
    // A banner can be scrolled or clicked away; a wall can't.
    if (!cover || shareOfWindow(boxOf(cover)) < 0.5) sightings.push(cover || !box ? null : box);
    if (sightings.length === 20) break;
  }
  return sightings;
}

/** @param {string} css @param {ParentNode} root @returns {Element[]} */
function queryDeep(css, root = document) {
  const found = [...root.querySelectorAll(css)];
  for (const element of root.querySelectorAll("*")) {
    const inner = shadowOf(element) ?? frameRootOf(element)?.ownerDocument;
    if (inner) found.push(...queryDeep(css, inner));
  }
  return found;
}

/** @param {Element} element */
function labelOf(element) {
  const text = element.matches(BUTTON_INPUTS) ? fieldText(element) : (element.textContent ?? "");
  return text.replace(/\s+/g, " ").trim().toLowerCase();
}

/** The innermost elements with this text: whole matches first, and controls first among those. @param {string} text @param {boolean} whole */
function queryText(text, whole) {
  const wanted = text.replace(/\s+/g, " ").trim().toLowerCase();
  const holding = queryDeep(`:not(${UNRENDERED}, head *)`).filter((element) => labelOf(element).includes(wanted));
  const parents = new Set(holding.map((element) => element.parentElement));
  const innermost = holding.filter((element) => !parents.has(/** @type {HTMLElement} */ (element)));
  const rank = (/** @type {Element} */ element) => {
    return (labelOf(element) === wanted ? 0 : 2) + (element.closest("a, button, input, label, summary, [role]") ? 0 : 1);
  };
  return innermost.filter((element) => !whole || rank(element) < 2).sort((a, b) => rank(a) - rank(b));
}

/** CSS, `text=Sign in`, or CSS that ends in `:has-text("Sign in")`. @param {string} selector */
function query(selector) {
  const [, quote, text] = /^text=(["']?)(.*)\1$/s.exec(selector) ?? [];
  if (text) return queryText(text, quote !== "");
  const [, css, , part] = /^(.*):has-text\((["'])(.*)\2\)$/s.exec(selector) ?? [];
  if (part) return queryDeep(css || "*").filter((element) => labelOf(element).includes(part.toLowerCase()));
  return queryDeep(selector.replace(/^css=/, ""));
}

/** @param {string} selector */
function isSelector(selector) {
  try {
    query(selector);
    return true;
  } catch {
    return false;
  }
}
