// Runs on its own, before the first document's scripts.

/** @param {string} origin @param {{name: string, value: string}[]} items */
function restoreStorage(origin, items) {
  if (location.origin !== origin) return;
  for (const { name, value } of items) localStorage.setItem(name, value);
}
