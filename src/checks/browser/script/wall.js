// Finds a dialog that hides the page.

const DIALOGS = "dialog[open], [role=dialog], [role=alertdialog], [aria-modal=true]";
const DIALOG_NAME = /(^|[\s_-])(modal|dialog|consent|cookies?|gdpr|paywall)([\s_-]|$)/i;

/** @param {Element} element @param {string} [part] */
function isOpaque(element, part) {
  const style = getComputedStyle(element, part);
  const stops = style.backgroundImage.match(/(rgb|okl)\w*\([^)]*\)/g) ?? [];
  const isSolid = (/** @type {string} */ colour) => colourOf(colour).alpha * opacityOf(element) >= 0.95;
  return isSolid(style.backgroundColor) || (stops.length > 0 && stops.every(isSolid));
}

/** @param {Element} element */
function fillsWindow(element) {
  return !element.matches("html, body") && shareOfWindow(boxOf(element)) >= 0.85;
}

/** @param {Element} dialog @param {Element[]} shown @param {Element[]} covers */
function hidesPage(dialog, shown, covers) {
  const outside = shown.filter((element) => !holds(dialog, element));
  if (outside.length === shown.length) return false;
  if (dialog.matches(":modal") && isOpaque(dialog, "::backdrop") && getComputedStyle(dialog, "::backdrop").opacity === "1") return true;
  const isFixed = (/** @type {Element} */ element) => [...lineOf(element)].some((at) => getComputedStyle(at).position === "fixed");
  const own = [...lineOf(dialog), ...dialog.children].filter((at) => fillsWindow(at) && isOpaque(at) && isFixed(at));
  // An app's shell is fixed and opaque too, but more than the dialog shows on it.
  const isBare = (/** @type {Element} */ sheet) => {
    return outside.every((element) => {
      const shared = overlap(overlap(boxOf(element), boxOf(sheet)), windowBox);
      return !hasSize(shared) || elementsOver(element, shared).includes(sheet);
    });
  };
  const isWall = (/** @type {Element} */ sheet) => (holds(dialog, sheet) && (dialog.matches(":modal") || covers.includes(sheet))) || isBare(sheet);
  return [...covers, ...own].some(isWall);
}

/**
 * @param {Element[]} shown What the window shows.
 * @param {Element[]} covers The opaque elements that hide something.
 * @param {string[]} texts
 * @param {string[]} selectors
 */
function wallOf(shown, covers, texts, selectors) {
  const sheets = covers.filter(fillsWindow);
  // A name alone does not make a dialog, but it does on something that hides the page.
  const named = sheets.flatMap((sheet) => [...lineOf(sheet)]).filter((at) => !at.matches("html, body") && DIALOG_NAME.test(namesOf(at)));
  const dialog = [...queryDeep(DIALOGS), ...named].find((candidate) => hidesPage(candidate, shown, sheets));
  if (!dialog) return null;
  const holdsText = texts.some((text) => !occurrences(readText(dialog), text).next().done);
  return { holdsExpected: holdsText || selectors.filter(isSelector).flatMap(query).some((element) => holds(dialog, element)) };
}
