// What harness calls.

function address() {
  return location.href;
}

function storedItems() {
  /** @param {Storage} storage @param {boolean} isOfTab */
  const itemsOf = (storage, isOfTab) =>
    Array.from({ length: storage.length }, (_, index) => storage.key(index) ?? "").map((name) => ({
      name,
      value: storage.getItem(name) ?? "",
      isOfTab,
    }));
  // A sandboxed document may not touch its storage.
  const items = window.origin === "null" ? [] : [...itemsOf(localStorage, false), ...itemsOf(sessionStorage, true)];
  return { origin: location.origin, localStorage: items };
}

/** The browser has no command that clears these two. The listener comes after the page's own. */
function leave() {
  // A service worker or a shared one would outlive the page.
  if (hasLastingWorker) return false;
  const forget = () => {
    sessionStorage.clear();
    window.name = "";
  };
  forget();
  for (const type of ["pagehide", "visibilitychange", "unload"]) addEventListener(type, forget);
  location.replace("about:blank");
  return true;
}

startWatching();
followNewTabs();
Reflect.defineProperty(window, "harness:page", {
  value: {
    address,
    storedItems,
    leave,
    activity,
    pulse,
    scrollThrough,
    survey,
    placesOf,
    aim,
    aimAtBoth,
    scrollToward,
    findFileField,
    foundFileField,
    focusOn,
    fillIn,
    choose,
    awaitVisible,
    awaitGone,
    awaitTexts,
    awaitNoTexts,
  },
});
