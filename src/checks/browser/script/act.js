// The page's side of a step. Each function returns why it can't be done yet, or null once it is.

const FIELDS = "input, textarea, select, [contenteditable]";

/** People also name a control by its words alone. @param {string} selector */
function candidatesFor(selector) {
  const found = isSelector(selector) ? query(selector) : [];
  if (found.length > 0) return found;
  const words = selector.replace(/^(text|label|placeholder)=/, "");
  const named = queryDeep(`${FIELDS}, button, a`).filter((element) => {
    return ["placeholder", "aria-label"].some((name) => element.getAttribute(name) === words);
  });
  return [...named, ...queryText(words, true)];
}

/** @param {string} selector @returns {HTMLElement | string} The element, or why there is none. */
function visibleTarget(selector) {
  measureAfresh(false);
  const candidates = candidatesFor(selector);
  // A styled checkbox is transparent, and lies over its drawing.
  const target = candidates.find(isVisible) ?? candidates.find((at) => at.matches("input") && hasSize(boxOf(at)));
  if (target) return /** @type {HTMLElement} */ (target);
  if (candidates.length > 0) return "it is there, but not visible";
  return isSelector(selector) ? "nothing matches it" : "it is no CSS selector, and no element has that text";
}

/** @param {string} selector @returns {HTMLElement | string} */
function usableTarget(selector) {
  const found = visibleTarget(selector);
  if (typeof found === "string") return found;
  if (found.closest(":is(button, input, select, textarea):disabled, [aria-disabled=true]")) return "it is disabled";
  const box = boxOf(found);
  if (overlap(box, viewAround(found).pictured).h < box.h || elementsOver(found, box).length > 0) {
    found.scrollIntoView({ block: "center", inline: "nearest", behavior: "instant" });
  }
  measureAfresh(false);
  return found;
}

/** @param {string} selector @returns {HTMLElement | string} */
function fieldTarget(selector) {
  const found = usableTarget(selector);
  if (typeof found === "string" || found.matches(FIELDS) || found.isContentEditable) return found;
  const field = found.closest("label")?.control ?? (shadowOf(found) ?? found).querySelector(FIELDS);
  return /** @type {HTMLElement | null} */ (field) ?? `it is a <${found.localName}>, not a field`;
}

/** @param {Element} element */
function nameOf(element) {
  const [firstClass] = element.classList;
  return `<${element.localName}${element.id ? `#${element.id}` : firstClass ? `.${firstClass}` : ""}>`;
}

/** @param {string} selector @returns {{x: number, y: number} | string} The point to click, or why there is none. */
function aim(selector) {
  const target = usableTarget(selector);
  return typeof target === "string" ? target : pointOn(target);
}

/** @param {string} from @param {string} to @returns {{x: number, y: number}[] | string} */
function aimAtBoth(from, to) {
  const end = usableTarget(to);
  if (typeof end === "string") return `"${to}": ${end}`;
  const start = aim(from);
  if (typeof start === "string") return start;
  const point = pointOn(end);
  return typeof point === "string" ? `"${to}": ${point}` : [start, point];
}

/** @param {Element} target @returns {{x: number, y: number} | string} */
function pointOn(target) {
  const lines = [target, ...target.children].flatMap((element) => [...element.getClientRects()]);
  const box = lines.map((line) => overlap(toBox(line, target.ownerDocument), pictureBox)).find(hasSize);
  if (!box) return "it lies outside the window";
  const [over] = elementsOver(target, box);
  if (over && !over.closest("label")?.contains(target)) return `${nameOf(over)} lies over it`;
  return { x: box.x + box.w / 2, y: box.y + box.h / 2 };
}

/** @param {string} selector */
function focusOn(selector) {
  const target = usableTarget(selector);
  if (typeof target === "string") return target;
  target.focus();
  return null;
}

/** @param {Element} field */
function announceChange(field) {
  for (const type of ["input", "change"]) field.dispatchEvent(new Event(type, { bubbles: true, composed: true }));
}

/** @param {string} selector @param {string} value */
function fillIn(selector, value) {
  const target = fieldTarget(selector);
  if (typeof target === "string") return target;
  if (target.matches("select")) return choose(selector, value);
  const field = /** @type {HTMLInputElement} */ (target);
  if (field.readOnly) return "it is read-only";
  if (field.matches(`[type=checkbox], [type=radio], [type=file], ${BUTTON_INPUTS}`)) return "it takes no text; use `click`";
  field.focus();
  if (/^(date|time|month|week|color|range)/.test(field.type)) {
    // Past the setter that React puts on the element, or it would not notice.
    Reflect.set(Reflect.getPrototypeOf(field) ?? field, "value", value, field);
    announceChange(field);
    return field.value === value.toLowerCase() || field.value === value ? null : `the value is no ${field.type}`;
  }
  if (field.isContentEditable) field.ownerDocument.getSelection()?.selectAllChildren(field);
  else field.select();
  const typed = field.ownerDocument.execCommand(value ? "insertText" : "delete", false, value);
  return typed || !value ? null : "it does not take the focus";
}

/** @param {string} selector @param {string} value */
function choose(selector, value) {
  const target = fieldTarget(selector);
  if (typeof target === "string") return target;
  if (!target.matches("select")) return "it is not a <select>; use `click` on a custom list";
  const options = [.../** @type {HTMLSelectElement} */ (target).options];
  const option = options.find((at) => at.value === value) ?? options.find((at) => at.label.trim() === value);
  if (!option || option.disabled) return `it has no such option, only: ${options.map((at) => at.label).join(", ")}`;
  for (const other of options) other.selected = other === option;
  announceChange(target);
  return null;
}

/** @param {string} selector */
function awaitVisible(selector) {
  const target = visibleTarget(selector);
  return typeof target === "string" ? target : null;
}

/** @param {string[]} texts */
function awaitTexts(texts) {
  measureAfresh(false);
  const page = readText(document.documentElement);
  const missing = texts.find((text) => sightingsOf(page, text).length === 0);
  return missing === undefined ? null : `"${missing}" is not visible`;
}

/** @param {string} selector */
function awaitGone(selector) {
  measureAfresh(false);
  return candidatesFor(selector).some(isVisible) ? "it is still visible" : null;
}

/** @param {string[]} texts */
function awaitNoTexts(texts) {
  measureAfresh(false);
  const page = readText(document.documentElement);
  const shown = texts.find((text) => sightingsOf(page, text).length > 0);
  return shown === undefined ? null : `"${shown}" is visible`;
}

/** @param {string} target A selector, `top`, `bottom`, or a number of pixels. */
function scrollToward(target) {
  const pixels = { top: -1e8, bottom: 1e8 }[target] ?? Number(target);
  if (Number.isNaN(pixels)) {
    const found = visibleTarget(target);
    if (typeof found === "string") return found;
    found.scrollIntoView({ block: "center", inline: "nearest", behavior: "instant" });
    return null;
  }
  // An app's shell often stays in place, and scrolls only its middle.
  const scrolls = (/** @type {Element} */ at) => at.scrollHeight > at.clientHeight && /auto|scroll/.test(getComputedStyle(at).overflowY);
  const page = scroller(document);
  const inner = [...lineOf(document.elementFromPoint(innerWidth / 2, innerHeight / 2))].find(scrolls);
  (page.scrollHeight > page.clientHeight ? page : (inner ?? page)).scrollBy({ top: pixels, behavior: "instant" });
  return null;
}

/** @type {Element | undefined} */
let fileField;

/** Such a field is mostly hidden, and people name its label or the button beside it. @param {string} selector */
function findFileField(selector) {
  const [named] = candidatesFor(selector);
  if (!named) return "nothing matches it";
  const fieldsOf = (/** @type {Element} */ at) => [at, at.closest("label")?.control ?? at, ...at.querySelectorAll("input")];
  fileField = [...lineOf(named)].flatMap(fieldsOf).find((at) => at.matches("input[type=file]"));
  return fileField ? null : "the page has no file field";
}

function foundFileField() {
  return fileField;
}
