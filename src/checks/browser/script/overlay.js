// What dev servers add to a page.

/** Their badges and toolbars are not the app's content. */
const DEV_TOOLS = `nextjs-portal, next-route-announcer, astro-dev-toolbar, #__next-build-watcher, #djDebug, .sf-toolbar,
  #nuxt-devtools-container, #__vue-devtools-container__, .tsqd-parent-container`;

const ERROR_OVERLAYS = `vite-error-overlay, vite-plugin-checker-error-overlay, rsbuild-error-overlay, bun-hmr,
  #webpack-dev-server-client-overlay, #rspack-dev-server-client-overlay, #webpack-hot-middleware-clientOverlay,
  #react-refresh-overlay, #parcel-error-overlay, #error-overlay[data-gatsby], gatsby-fast-refresh`;

/** The error pages of Next.js, Django and Werkzeug. */
const ERROR_DOCUMENTS = `html#__next_error__, html:has(meta[content="NONE,NOARCHIVE"]) > body > #summary, body > .debugger > .traceback`;

/** @param {Element} root */
function visibleText(root) {
  const { whole } = readText(root);
  return whole.replace(/[ \t]*\n\s*\n/g, "\n").trim().slice(0, 4000).toWellFormed();
}

/** Whether it fills much of the window, so that a badge does not count. @param {Element} element @returns {boolean} */
function looms(element) {
  if (isDrawn(element) && shareOfWindow(boxOf(element)) > 0.1) return true;
  return [...childrenOf(element)].some((child) => isElement(child) && looms(child));
}

/** The text of an open error overlay. */
function errorOverlay() {
  const overlay = [...document.querySelectorAll(ERROR_OVERLAYS)].find((at) => at.matches("vite-error-overlay") ? isVisible(at) : looms(at));
  if (overlay) return visibleText(overlay);
  // Next.js always has its portal, and keeps a dialog in it after a mere `console.error`.
  for (const portal of document.querySelectorAll("nextjs-portal")) {
    const dialog = shadowOf(portal)?.querySelector("[data-nextjs-dialog], [role=dialog]");
    if (!dialog || !isVisible(dialog)) continue;
    const text = visibleText(dialog.querySelector("[data-nextjs-dialog-content]") ?? dialog);
    if (!/^Console \w*Error$/m.test(text)) return text;
  }
  return null;
}
