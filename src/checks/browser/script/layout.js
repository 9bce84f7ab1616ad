// Measures where a layout has gone wrong: too wide, cut off, on top of each other, or hidden.

/** @typedef {{element: Element, block: Element, text: string, lines: Box[], style: CSSStyleDeclaration}} TextRun */
/** @typedef {{id: string, element: string, text: string, box: Box, other?: string, pixels?: number}} Flaw */

const MOST_FLAWS = 20;

/** @param {string} id @param {Element} element @param {string} text @param {Box} box @returns {Flaw} */
function flaw(id, element, text, box) {
  return { id, element: nameOf(element), text: text.trim().slice(0, 1000).toWellFormed(), box };
}

/** Only at the height of the picture, so that a warning can be seen there. @param {Box} box */
function sticksOut(box) {
  const beside = overlap(viewOfDocument(document).reachable, { ...EVERYWHERE, y: 0, h: pictureBox.h });
  return hasSize(overlap(box, beside)) && Math.max(box.x + box.w - windowBox.w, -box.x) >= 8;
}

/** Something to be seen beside the window, which no box of its own holds in. @param {Element} element @returns {{element: Element, box: Box} | undefined} */
function partBeyondWindow(element) {
  const style = getComputedStyle(element);
  if (style.display === "none" || style.position === "fixed" || element.matches(UNRENDERED)) return undefined;
  const isRoot = element.matches("html, body");
  if (boxOf(element).y > pictureBox.h) return undefined;
  const hasEdge = colourOf(style.backgroundColor).alpha > 0 || parseFloat(style.borderRightWidth) > 0;
  const isPainted = hasEdge || element.matches("img, svg, canvas, video, iframe, table");
  if (!isRoot && isPainted && sticksOut(boxOf(element)) && isDrawn(element)) return { element, box: boxOf(element) };
  if (!isRoot && style.overflowX !== "visible") return undefined;
  for (const child of childrenOf(element)) {
    const box = isText(child) && child.data.trim() && boxesOf(child).find(sticksOut);
    const part = box && showsText(element) ? { element, box } : isElement(child) && partBeyondWindow(child);
    if (part) return part;
  }
  return undefined;
}

/** The page scrolls sideways, and there is something to scroll to. @returns {Flaw[]} */
function overflows() {
  const { scrollWidth, clientWidth } = scroller(document);
  const isLocked = [document.documentElement, document.body].some((at) => at && /hidden|clip/.test(getComputedStyle(at).overflowX));
  const part = window === top && !isLocked && scrollWidth - clientWidth >= 8 && partBeyondWindow(document.documentElement);
  if (!part) return [];
  const culprit = [...lineOf(part.element)].findLast((at) => !at.matches("html, body") && sticksOut(boxOf(at))) ?? part.element;
  return [{ ...flaw("overflow", culprit, "", union(boxOf(culprit), part.box)), pixels: scrollWidth }];
}

/** The box that cuts an element's text off along an axis, with no sign that more is there. @param {Element} element @param {"X" | "Y"} axis */
function silentClipper(element, axis) {
  for (const at of lineOf(element)) {
    const style = getComputedStyle(at);
    const overflow = style[`overflow${axis}`];
    const isSignalled = style.textOverflow !== "clip" || style.webkitLineClamp !== "none" || style.maskImage !== "none";
    // Carousels, tickers and tab strips move what they hold.
    const moves = style.transform !== "none" || style.animationName !== "none" || at.matches("[role=tablist], [aria-hidden=true]");
    if (/auto|scroll/.test(overflow) || isSignalled) return null;
    if (at.matches("html, body")) return axis === "X" && overflow !== "visible" ? windowBox : null;
    if (overflow !== "visible" && style.display !== "inline") return boxOf(at);
    if (moves || /absolute|fixed/.test(style.position)) return null;
  }
  return null;
}

/** @param {TextRun[]} runs @returns {Flaw[]} */
function clippedTexts(runs) {
  const cutLine = (/** @type {TextRun} */ { element, lines, style }) => {
    const size = parseFloat(style.fontSize);
    const { pictured } = viewInside(element);
    return lines.find((line) => {
      const seen = overlap(line, pictured);
      if (seen.w < size || seen.h < size / 3) return false;
      const across = line.w - seen.w > size / 2 && silentClipper(element, "X");
      const down = line.h - seen.h > 0.35 * line.h && silentClipper(element, "Y");
      return (across && line.w - overlap(line, across).w > size / 2) || (down && overlap(line, down).h < 0.65 * line.h);
    });
  };
  const worded = runs.filter(({ element, text }) => /[\p{L}\p{N}]{2}/u.test(text) && !element.closest("svg"));
  return worded.flatMap((run) => [cutLine(run) ?? []].flat().map((line) => flaw("clipped-text", run.block, run.text, line))).slice(0, MOST_FLAWS);
}

/** Whether nothing is painted between two texts, and neither floats over the other on purpose. @param {Element} a @param {Element} b @param {Box} shared */
function areOnOneSheet(a, b, shared) {
  const isSheet = (/** @type {Element} */ at) => {
    const { position, backgroundColor, backgroundImage, backdropFilter } = getComputedStyle(at);
    return /fixed|sticky/.test(position) || colourOf(backgroundColor).alpha > 0.4 || backgroundImage !== "none" || backdropFilter !== "none";
  };
  const hidesOther = (/** @type {Element} */ own, /** @type {Element} */ other) => {
    const sheets = [...lineOf(own)].filter((at) => !holds(at, other) && isSheet(at));
    return sheets.some((at) => /fixed|sticky/.test(getComputedStyle(at).position) || !elementsOver(at, shared).some((over) => holds(over, other)));
  };
  const isFaint = (/** @type {Element} */ at) => opacityOf(at) * colourOf(getComputedStyle(at).color).alpha < 0.35;
  return !isFaint(a) && !isFaint(b) && !hidesOther(a, b) && !hidesOther(b, a) && !coverOf(a, shared) && !coverOf(b, shared);
}

/** @param {TextRun[]} runs @returns {Flaw[]} */
function overlaps(runs) {
  const worded = runs.filter(({ element, text }) => /[\p{L}\p{N}]{2}/u.test(text) && !element.closest("svg, math, .katex, rt"));
  // A line's box is taller than its letters.
  const inked = worded.flatMap((run) => run.lines.map(({ x, y, w, h }) => {
    return { run, box: overlap({ x, y: y + h * 0.2, w, h: h * 0.6 }, viewInside(run.element).pictured) };
  }));
  const lines = inked.filter(({ box }) => hasSize(box)).sort((a, b) => a.box.y - b.box.y);
  /** @type {Flaw[]} */
  const found = [];
  for (const [index, upper] of lines.entries()) {
    for (let next = index + 1; found.length < MOST_FLAWS && lines[next]?.box.y < upper.box.y + upper.box.h; next++) {
      const [a, b, shared] = [upper.run, lines[next].run, overlap(upper.box, lines[next].box)];
      const [lower, higher] = [upper.box.h, lines[next].box.h].sort((one, other) => one - other);
      // A copy of the same text is a shadow, and a far larger one is a watermark.
      if (a.block === b.block || a.text === b.text || higher > 4 * lower || shared.h < lower * 0.3 || shared.w < lower) continue;
      if (!areOnOneSheet(a.element, b.element, shared)) continue;
      found.push({ ...flaw("overlap", a.block, a.text, union(upper.box, lines[next].box)), other: nameOf(b.block) });
    }
  }
  return found;
}

/** @param {Element[]} covers The opaque elements that hide something. @returns {Flaw[]} */
function largeDialogs(covers) {
  const isDialog = (/** @type {Element} */ at) => !at.matches("html, body") && (at.matches(DIALOGS) || DIALOG_NAME.test(namesOf(at)));
  const cover = covers.find((at) => shareOfWindow(boxOf(at)) >= 0.5 && [...lineOf(at)].some(isDialog));
  return cover ? [flaw("covered", cover, visibleText(cover).split("\n")[0], boxOf(cover))] : [];
}
