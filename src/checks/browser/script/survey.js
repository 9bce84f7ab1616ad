// Lists what the DOM says is in the picture. It judges nothing: the pixels are asked next.

/** @typedef {{text: string, element: string, box: Box, bounds: Box, size: number, stage: number, hasCode: boolean}} Written */
/** @typedef {Omit<Setting, "block"> & Written} TextBlock */
/** @typedef {{kind: string, box: Box, zone: Zone, stage: number, value: string, isMoving: boolean}} VisibleElement */

const MOST_ITEMS = 500;
const CODE = "code, pre, kbd, samp, var, tt";

/** @type {Piece[]} */
let surveyedPieces = [];

class Survey {
  loops = loopingElements();
  /** @type {Map<Element, TextBlock>} */
  blocks = new Map();
  /** @type {Map<Element, VisibleElement>} */
  elements = new Map();
  /** How much text and imagery each element holds. @type {Map<Element, number>} */
  weights = new Map();
  /** The addresses of broken images and of backgrounds. @type {Set<string>} */
  images = new Set();
  /** The opaque elements that hide something. @type {Set<Element>} */
  covers = new Set();
  /** @type {TextRun[]} */
  runs = [];
  /** Letters outside the picture. */
  beyond = 0;
  middle = document.elementFromPoint(windowBox.w / 2, windowBox.h / 2);

  /** @param {Element} element @param {Setting} outer */
  visit(element, outer) {
    const style = getComputedStyle(element);
    if (style.display === "none" || element.matches(UNRENDERED) || element.matches(DEV_TOOLS)) return;
    const setting = settingOf(element, style, outer);
    const whole = boxOf(element);
    const box = overlap(whole, viewAround(element).pictured);
    const isFull = this.blocks.size >= MOST_ITEMS && setting.zone === "surround";
    if (isFull || (hasSize(whole) && !hasSize(box) && !element.contains(this.middle))) {
      if (setting.zone !== "surround" && isVisible(element)) this.beyond += /** @type {HTMLElement} */ (element).innerText?.length ?? 0;
      return;
    }
    if (hasSize(box) && isDrawn(element) && this.addElement(element, style, box, setting) === "whole") return;
    for (const child of childrenOf(element)) {
      if (isElement(child)) this.visit(child, setting);
      else if (isText(child)) this.addText(element, child.data, child.data.trim() ? boxesOf(child) : [], setting);
    }
    const textBlock = element.localName === "br" && this.blocks.get(outer.block);
    if (textBlock) textBlock.text += "\n";
  }

  /** @param {Element} element @param {CSSStyleDeclaration} style @param {Box} box @param {Setting} setting */
  addElement(element, style, box, setting) {
    for (const [, address] of style.backgroundImage.matchAll(/url\("(http.*?)"\)/g)) this.images.add(address);
    if (element.matches(BUTTON_INPUTS)) this.addText(element, fieldText(element), [box], { ...setting, role: "control" });
    if (!element.hasChildNodes()) this.addText(element, generatedText(element), [box], setting);
    const loop = this.loops.get(element);
    const waiting = waitingKind(element, box, loop);
    let kind = waiting ?? contentKind(element, style, box);
    if (kind === "slab" && loop) kind = "skeleton";
    if (!kind || this.elements.size >= MOST_ITEMS || this.isCovered(element, box)) return "part";
    const value = kind === "field" && element.matches("input") ? fieldText(element).slice(0, 200).toWellFormed() : "";
    this.elements.set(element, { kind, box, zone: setting.zone, stage: 0, value, isMoving: loop !== undefined });
    if (/picture|surface|canvas/.test(kind) && box.w * box.h > 200 * 200) this.weigh(element, 100);
    if (/field|password/.test(kind)) this.weigh(element, 20);
    const isDrawing = element.localName === "svg" && !element.querySelector("text, foreignObject");
    return waiting || isDrawing || element.matches("select, textarea, canvas, video") ? "whole" : "part";
  }

  /** @param {Element} element @param {string} text @param {Box[]} lines @param {Setting} setting */
  addText(element, text, lines, { block, ...setting }) {
    const known = this.blocks.get(block);
    if (!text.trim()) {
      if (known) known.text += text && " ";
      return;
    }
    const box = lines.map((line) => overlap(line, viewInside(element).pictured)).find(hasSize);
    if (!box || !showsText(element) || (!known && this.isCovered(element, box))) return;
    const style = getComputedStyle(element);
    const shown = (style.whiteSpace.startsWith("pre") ? text : text.replace(/\s+/g, " ")).slice(0, 4000);
    this.weigh(element, shown.trim().length);
    // The text of a field or of `::before` has no lines of its own to measure.
    if (element.hasChildNodes() && this.runs.length < 4 * MOST_ITEMS) this.runs.push({ element, block, text: shown, lines, style });
    const hasCode = element.closest(CODE) !== null || style.fontFamily.includes("monospace");
    const bounds = lines.reduce(union, known?.bounds ?? box);
    if (!known) {
      const size = parseFloat(style.fontSize);
      this.blocks.set(block, { ...setting, text: shown, element: nameOf(block), box, bounds, size, stage: 0, hasCode });
      return;
    }
    Object.assign(known, { text: known.text + shown, bounds, hasCode: known.hasCode || hasCode });
    if (box.w > known.box.w) known.box = box;
  }

  /** @param {Element} element @param {Box} box */
  isCovered(element, box) {
    const cover = coverOf(element, box);
    if (cover) this.covers.add(cover);
    return cover !== undefined;
  }

  /** @param {Element} element @param {number} weight */
  weigh(element, weight) {
    for (const at of lineOf(element)) this.weights.set(at, (this.weights.get(at) ?? 0) + weight);
  }

  /** The share of the window that an element has nearly to itself. @param {Element} element */
  stageOf(element) {
    const most = (this.weights.get(element) ?? 0) + 30;
    let stage = 0;
    for (const at of lineOf(element)) {
      if ((this.weights.get(at) ?? 0) > most) break;
      const style = getComputedStyle(at);
      const isSeeThrough = style.pointerEvents === "none" && colourOf(style.backgroundColor).alpha === 0;
      if (!isSeeThrough) stage = Math.max(stage, shareOfWindow(boxOf(at)));
    }
    return stage;
  }

  /** The place where an app puts its content, if that holds nothing. */
  emptyMount() {
    const isFilled = (/** @type {Element} */ mount) => {
      // A breadcrumb does not fill `main`.
      const counts = (/** @type {Zone} */ zone) => zone !== "surround" || !mount.matches(MAIN);
      const isIn = (/** @type {Element} */ at, /** @type {Zone} */ zone) => counts(zone) && holds(mount, at);
      if ([...this.blocks].some(([at, { zone }]) => isIn(at, zone))) return true;
      return [...this.elements].some(([at, { zone }]) => at !== mount && isIn(at, zone));
    };
    const mounts = [...document.querySelectorAll(MOUNTS)].filter((mount) => mount.checkVisibility());
    const filled = mounts.filter(isFilled);
    const empty = mounts.find((mount) => !filled.includes(mount) && filled.every((other) => other.contains(mount)));
    return empty ? nameOf(empty) : null;
  }
}

/** The texts under which the navigation lists this very page. */
function ownLinks() {
  const links = /** @type {HTMLAnchorElement[]} */ ([...document.querySelectorAll(":is(nav, aside) a[href]:not([class*=breadcrumb i] *)")]);
  return links.filter((link) => link.href === location.href).map((link) => link.innerText.trim().slice(0, 200).toWellFormed());
}

/** @param {Element} element */
function isOfLoginForm(element) {
  return element.matches("input[type=password]") || Boolean(element.closest("form")?.querySelector("input[type=password]"));
}

/** @param {{element: Element, boxes: Box[]}} part */
function picturedBoxes({ element, boxes }) {
  return isDrawn(element) ? boxes.map((box) => overlap(box, viewAround(element).pictured)).filter((box) => box.w > 0) : [];
}

/** Where these stretches of the last survey's text are in the picture. @param {[number, number][]} stretches */
function placesOf(stretches) {
  return stretches.flatMap(([from, to]) => partsBetween(surveyedPieces, from, to)).flatMap(picturedBoxes);
}

/** @param {{fullPage: boolean, texts: string[], selectors: string[], masks: string[]}} wanted */
function survey({ fullPage, texts, selectors, masks }) {
  measureAfresh(fullPage);
  const root = document.documentElement;
  const found = new Survey();
  found.visit(root, { zone: "other", role: "prose", isAlarm: false, isErrorAlert: false, isLayer: false, isFloating: false, block: root });
  for (const image of queryDeep("img").map((element) => /** @type {HTMLImageElement} */ (element))) {
    const isBeacon = /^[01]$/.test(image.getAttribute("width") ?? "");
    if (image.complete && image.naturalWidth === 0 && isDrawn(image) && !isBeacon) found.images.add(image.currentSrc);
  }
  const page = readText(root);
  surveyedPieces = page.pieces;
  const masked = masks.filter(isSelector).flatMap(query).map((element) => ({ element, boxes: [boxOf(element)] }));
  const inWindow = [...found.blocks, ...found.elements].filter(([, { box }]) => hasSize(overlap(box, windowBox))).map(([element]) => element);
  const result = {
    url: location.href,
    contentType: document.contentType,
    title: document.title.slice(0, 200).toWellFormed(),
    height: pictureBox.h,
    overlay: errorOverlay(),
    wall: wallOf(inWindow, [...found.covers], texts, selectors),
    isErrorDocument: document.querySelector(ERROR_DOCUMENTS) !== null,
    blocks: [...found.blocks].map(([element, textBlock]) => {
      return { ...textBlock, text: textBlock.text.trim().slice(0, 4000).toWellFormed(), stage: found.stageOf(element) };
    }),
    elements: [...found.elements].map(([element, visible]) => ({ ...visible, stage: found.stageOf(element) })),
    beyond: found.beyond,
    emptyMount: found.emptyMount(),
    images: [...found.images],
    sightings: texts.map((text) => sightingsOf(page, text)),
    matches: selectors.map((selector) => isSelector(selector) && query(selector).some(isVisible)),
    badSelector: [...selectors, ...masks].find((selector) => !isSelector(selector)) ?? null,
    text: page.whole.toWellFormed(),
    masks: masked.flatMap(picturedBoxes),
    maskedTexts: masked.flatMap(({ element }) => readText(element).pieces.map(({ text }) => text.toWellFormed())),
    flaws: [overflows(), clippedTexts(found.runs), overlaps(found.runs), missingGlyphs(found.runs), largeDialogs([...found.covers])].flat(),
    styling: styling(),
    isAboutCode: document.querySelector("pre") !== null || document.querySelectorAll(CODE).length >= 3,
    hasEmptyTable: [...document.querySelectorAll("table:has(th):not(:has(td + td, th + td))")].some(isVisible),
    ownLinks: ownLinks(),
    expectsLogin: selectors.filter(isSelector).flatMap(query).some(isOfLoginForm),
    size: document.getElementsByTagName("*").length,
    activity: activity(),
  };
  holdStill();
  return result;
}
