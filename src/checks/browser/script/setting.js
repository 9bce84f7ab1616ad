// What part of the page an element belongs to, by its markup and its place.

/** @typedef {"surround" | "band" | "main" | "other"} Zone */
/**
 * @typedef {object} Setting
 * @property {Zone} zone
 * @property {string} role
 * @property {boolean} isAlarm Its markup calls it an alert or an error.
 * @property {boolean} isErrorAlert It is an alert that is named or coloured as an error.
 * @property {boolean} isLayer It lies over the whole window.
 * @property {boolean} isFloating It stays in place when the page scrolls.
 * @property {Element} block
 */

const SURROUND = "nav, aside, [role=navigation], [role=banner], [role=contentinfo], [role=complementary]";
const SURROUND_NAME = /(^|\s)(((app|site|top|main)[-_])?(nav|navbar|sidebar|topbar|footer)|(?!has|with|no)\S*breadcrumbs?(-root)?)(\s|$)/i;
const MAIN = "main, [role=main]";
const MOUNTS = `${MAIN}, #root, #app, #__next, #__nuxt, #content, #main, #outlet, #view, app-root`;
const ALARM_NAME = /(^|[\s_-])(error|errorboundary|crash|fatal|not-?found)([\s_-]|$)/i;
const ALERT_NAME = /alert|toast|snackbar|notification|flash|message|banner/i;
const ERROR_NAME = /error|danger|destructive|negative|fail/i;
/** @type {[string, string][]} */
const ROLES = [
  ["control", "a[href], button, label, summary, th, legend, [role=button], [role=tab], [role=menuitem], [class*=pagination i], [class*=pagination i] li"],
  ["heading", "h1, h2, h3, h4, h5, h6, [role=heading]"],
  ["code", "pre"],
  ["item", "li, td:not([colspan]), dd, dt, blockquote, [role=gridcell]"],
];

/** @param {Element} element */
function namesOf(element) {
  return `${element.getAttribute("id") ?? ""} ${element.getAttribute("class") ?? ""}`;
}

/** A coloured strip along the top, or one fixed to an edge. @param {Element} element @param {CSSStyleDeclaration} style */
function isBand(element, style) {
  const isFixed = style.position === "fixed";
  if (!isFixed && colourOf(style.backgroundColor).alpha === 0) return false;
  const { y, w, h } = boxOf(element);
  const isAtEdge = isFixed ? y < 20 || y + h > windowBox.h - 20 : y < 12 && h < 100;
  return w > 0.9 * windowBox.w && h < windowBox.h / 3 && isAtEdge && !element.matches("html, body");
}

/** Component libraries lay an app out in sections, so one that holds `main` is no part of the content. @param {Element} strip */
function framesApp(strip) {
  const owner = strip.closest("main, article, section, dialog, [role=dialog]");
  return !owner || (owner.matches("section") && owner.querySelector(MAIN) !== null);
}

/** @param {string} css */
function isRed(css) {
  const { red, green, blue, alpha } = colourOf(css);
  return alpha > 0.3 && red > 100 && red > 1.8 * green && red > 1.6 * blue;
}

/** @param {Element} element @param {CSSStyleDeclaration} style */
function isErrorAlert(element, style) {
  const names = `${namesOf(element)} ${element.getAttribute("data-type") ?? ""}`;
  const isListedMessage = element.matches("li") && ALERT_NAME.test(namesOf(element.parentElement ?? element));
  if (!element.matches("[role=alert]") && !ALERT_NAME.test(names) && !isListedMessage) return false;
  if (element.matches("html, body") || shareOfWindow(boxOf(element)) > 0.6) return false;
  const icon = element.matches("[role=alert]") && element.querySelector("svg, i");
  const marks = icon ? [getComputedStyle(icon).color] : [];
  if (element.matches("[role=alert]")) marks.push(style.color, style.backgroundColor, getComputedStyle(element, "::before").backgroundColor);
  return ERROR_NAME.test(names) || marks.some(isRed);
}

/** @param {Element} element @param {CSSStyleDeclaration} style @param {Zone} outer @returns {Zone} */
function zoneOf(element, style, outer) {
  if (element.matches(MAIN)) return "main";
  const isNamedSurround =
    element.matches(SURROUND) ||
    (element.matches("header, footer") && framesApp(element)) ||
    (SURROUND_NAME.test(namesOf(element)) && !element.matches("html, body"));
  if (isNamedSurround && shareOfWindow(boxOf(element)) < 0.5) return "surround";
  return outer === "other" && !element.matches(MOUNTS) && isBand(element, style) ? "band" : outer;
}

/** @param {Element} element @param {CSSStyleDeclaration} style @param {Setting} outer @returns {Setting} */
function settingOf(element, style, outer) {
  const isLayer = element.matches("dialog:modal, [role=alertdialog]") || (style.position === "fixed" && shareOfWindow(boxOf(element)) > 0.6);
  const own = ROLES.find(([, selector]) => element.matches(selector))?.[0];
  return {
    zone: zoneOf(element, style, outer.zone),
    role: own && outer.role !== "heading" ? own : outer.role,
    isAlarm: outer.isAlarm || element.matches("[role=alert]") || ALARM_NAME.test(namesOf(element)),
    isErrorAlert: outer.isErrorAlert || isErrorAlert(element, style),
    isLayer: outer.isLayer || isLayer,
    isFloating: outer.isFloating || (style.position === "fixed" && (style.pointerEvents === "none" || shareOfWindow(boxOf(element)) < 0.4)),
    block: own === "control" || !/^(inline|contents)$/.test(style.display) ? element : outer.block,
  };
}
