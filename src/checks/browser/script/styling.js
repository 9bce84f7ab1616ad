// Measures whether a page got its fonts and its styles.

/** No font has this character, so each draws it as it draws any that it lacks. */
const NO_CHARACTER = "\u{10ffff}";
const BEYOND_LATIN = /[^\0-\xff\s\p{Cf}\p{M}]/gu;

/** @param {TextRun[]} runs @returns {Flaw[]} */
function missingGlyphs(runs) {
  const written = runs.map(({ element, text, lines, style }) => ({ element, text, box: lines[0], style }));
  // Icon fonts are mostly drawn by `::before`.
  const icons = [...document.querySelectorAll("i, [class*=icon i]")].slice(0, MOST_ITEMS);
  for (const element of icons) {
    const [style, box] = [getComputedStyle(element, "::before"), overlap(boxOf(element), pictureBox)];
    if (/^".+"$/.test(style.content) && hasSize(box) && isVisible(element)) written.push({ element, text: style.content.slice(1, -1), box, style });
  }
  const foreign = written.filter(({ text }) => text.search(BEYOND_LATIN) >= 0);
  const pen = foreign.length > 0 ? new OffscreenCanvas(1, 1).getContext("2d") : null;
  if (!pen) return [];
  /** @type {Map<string, string>} */
  const shapes = new Map();
  const shapeOf = (/** @type {string} */ font, /** @type {string} */ character) => {
    if (!shapes.has(font + character)) {
      pen.font = font;
      const size = pen.measureText(character);
      const sides = [size.actualBoundingBoxLeft, size.actualBoundingBoxRight, size.actualBoundingBoxAscent, size.actualBoundingBoxDescent];
      shapes.set(font + character, `${size.width} ${sides}`);
    }
    return shapes.get(font + character);
  };
  const lacksGlyph = (/** @type {{text: string, style: CSSStyleDeclaration}} */ { text, style }) => {
    const font = `${style.fontStyle} ${style.fontWeight} 100px ${style.fontFamily}`;
    return (text.match(BEYOND_LATIN) ?? []).slice(0, 40).some((character) => shapeOf(font, character) === shapeOf(font, NO_CHARACTER));
  };
  return foreign.filter(lacksGlyph).slice(0, MOST_FLAWS).map(({ element, text, box }) => flaw("garbled", element, text, box));
}

function styling() {
  const body = document.body && getComputedStyle(document.body);
  const isBrowsersOwn = body?.marginLeft === "8px" && /^"?Times/.test(body.fontFamily) && colourOf(body.backgroundColor).alpha === 0;
  const sheets = [...document.styleSheets, ...document.adoptedStyleSheets.filter((sheet) => sheet !== withoutCaret)];
  const classed = document.querySelectorAll("body [class]:not([style])");
  return { looksBare: isBrowsersOwn, awaitsRules: sheets.length === 0 && classed.length >= 10 };
}
