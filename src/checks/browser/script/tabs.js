// Keeps a journey in one tab: what a click would open in a new one opens in this one.

/** @param {Document} owner @param {string | undefined} target */
function opensTab(owner, target) {
  const name = target || (owner.querySelector("base")?.target ?? "");
  return !/^(|_self|_top|_parent)$/i.test(name) && !top?.document.querySelector(`:is(iframe, frame)[name="${CSS.escape(name)}"]`);
}

function followNewTabs() {
  // A frame of another origin can't lead the top document.
  if (window !== top && !frameElement) return;
  /** @param {Event} event */
  const retarget = (event) => {
    const opener = /** @type {HTMLAnchorElement[]} */ (event.composedPath()).find((at) => at.matches?.("a[href], area, form"));
    if (navigator.userActivation.isActive && opener && opensTab(document, opener.getAttribute("target") ?? "")) opener.setAttribute("target", "_top");
  };
  for (const type of ["click", "submit"]) addEventListener(type, retarget, true);
  window.open = new Proxy(window.open, {
    apply(open, _self, [address, target, ...rest]) {
      const isFollowed = navigator.userActivation.isActive && opensTab(document, String(target ?? "_blank"));
      if (!isFollowed) return Reflect.apply(open, window, [address, target, ...rest]);
      // With no address yet, the caller goes on to set the new tab's location.
      return address && address !== "about:blank" ? Reflect.apply(open, window, [address, "_top"]) : top;
    },
  });
}
