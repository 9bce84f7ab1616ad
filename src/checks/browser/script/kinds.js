// What kind of thing an element draws, where that is not text.

/** @typedef {{turns: boolean, size?: number}} Loop `size` is that of a `::before` or `::after`. */

const WAITING_NAME = /(^|[\s_-])(spinner|spin|loader|preloader|loading)([\s_-]|$)/i;
const SKELETON_NAME = /skeleton|shimmer/i;

/** The elements that move for ever. */
function loopingElements() {
  /** @type {Map<Element, Loop>} */
  const loops = new Map();
  for (const animation of runningAnimations().filter(isLoop)) {
    const effect = /** @type {KeyframeEffect} */ (animation.effect);
    const turns = effect.getKeyframes().some((frame) => frame.rotate || frame.strokeDashoffset || /rotate/.test(`${frame.transform}`));
    const target = /** @type {SVGElement | null} */ (effect.target);
    const bar = target?.closest("[role=progressbar][aria-valuenow]");
    // Bootstrap draws a wait of unknown length as a full bar that keeps moving.
    const isEndless = bar?.getAttribute("aria-valuenow") === "100" && target?.matches(".progress-bar-animated");
    if (!target || (bar && !isEndless)) continue;
    // What grows and fades is hardly there as it starts.
    animation.currentTime = Number(effect.getComputedTiming().duration) * 0.45;
    const host = target.ownerSVGElement ?? target;
    const part = effect.pseudoElement ? getComputedStyle(target, effect.pseudoElement) : null;
    const size = part ? Math.max(parseFloat(part.width), parseFloat(part.height)) : undefined;
    if (turns || !loops.has(host)) loops.set(host, { turns, size });
  }
  return loops;
}

/** A label for screen readers is neither. @param {Element} element */
function showsTextOrImage(element) {
  const isShown = (/** @type {Piece} */ { element: owner, node }) => {
    return node?.data.trim() && showsText(owner) && boxesOf(node).some((box) => hasSize(overlap(box, viewInside(owner).reachable)));
  };
  return element.querySelector("img, canvas, video, iframe") !== null || readText(element).pieces.some(isShown);
}

/** Whether it stands for content to come. @param {Element} element @param {Box} box @param {Loop | undefined} loop */
function waitingKind(element, box, loop) {
  if (element.matches("progress:not([value]), [role=progressbar]:not([aria-valuenow])")) return "spinner";
  const file = /([^/.]*)\.(gif|svg|png|webp)$/.exec(element.getAttribute("src") ?? "")?.[1];
  const names = `${namesOf(element)} ${element.getAttribute("alt") ?? ""} ${file ?? ""}`;
  const isSmall = (loop?.size ?? Math.max(box.w, box.h)) <= 160;
  const isAnimatedDrawing = element.localName === "svg" && element.querySelector("[repeatCount=indefinite]") !== null;
  let kind = null;
  if (isSmall && (loop?.turns || isAnimatedDrawing || WAITING_NAME.test(names))) kind = "spinner";
  else if (element.matches("[aria-busy=true]") || SKELETON_NAME.test(names)) kind = "skeleton";
  else if (loop && isSmall) kind = "pulse";
  else if (loop && !loop.turns && element.querySelectorAll("div, li, span").length > 1) kind = "skeleton";
  return kind && !showsTextOrImage(element) ? kind : null;
}

/** @param {Element} element @param {CSSStyleDeclaration} style @param {Box} box */
function contentKind(element, style, box) {
  if (element.matches("iframe, frame")) return frameRootOf(element) ? null : "surface";
  if (element.matches("img")) return /** @type {HTMLImageElement} */ (element).naturalWidth > 0 ? "picture" : null;
  // A canvas that the mouse passes through, or one behind the page, is decoration.
  if (element.matches("canvas") && style.pointerEvents !== "none" && !(parseInt(style.zIndex) < 0)) return "canvas";
  if (element.matches("canvas, video, embed, object")) return "surface";
  if (element.matches("svg, audio, meter, progress")) return "picture";
  if (element.matches(`button, ${BUTTON_INPUTS}`)) return "button";
  if (element.matches("input[type=password]:not([autocomplete*=new-password])")) return "password";
  if (element.matches("input, textarea, select")) return "field";
  // What fills the window behind everything is wallpaper.
  if (element.matches("html, body") || shareOfWindow(box) > 0.9) return null;
  if (style.backgroundImage.includes("url(")) return "picture";
  const isLeaf = !element.firstElementChild && !shadowOf(element) && !element.textContent?.trim();
  // A bar from one edge of the window to the other is layout.
  if (!isLeaf || box.w >= windowBox.w || box.h >= windowBox.h) return null;
  // A ring with one side in another colour, which a script may turn.
  const isRing = style.borderRadius === "50%" && style.borderTopColor !== style.borderBottomColor && box.w <= 160;
  if (isRing) return "spinner";
  const { red, green, blue, alpha } = colourOf(style.backgroundColor);
  const tints = style.backgroundImage.match(/(rgb|okl)\w+\([^)]*\)|rgb\([^)]*\)/g)?.map(colourOf) ?? (alpha > 0.03 ? [{ red, green, blue }] : []);
  // A custom element may draw from a shadow root that no script can reach.
  if (tints.length === 0) return element.localName.includes("-") ? "surface" : null;
  const isGrey = tints.every((tint) => Math.max(tint.red, tint.green, tint.blue) - Math.min(tint.red, tint.green, tint.blue) < 32);
  return isGrey ? "slab" : "shape";
}
