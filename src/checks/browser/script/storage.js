// Runs on its own, before the first document's scripts.

/** @param {string} origin @param {{name: string, value: string, isOfTab: boolean}[]} items */
function restoreStorage(origin, items) {
  if (location.origin !== origin) return;
  for (const { name, value, isOfTab } of items) (isOfTab ? sessionStorage : localStorage).setItem(name, value);
}
