// Tells whether the page is still changing, or has said that it is about to.

/** A longer timer is a clock or a time limit, not a part of loading. */
const LONGEST_AWAITED_TIMER = 2000;
const LONGEST_ENTRANCE = 10000;

let changes = 0;
let hasLastingWorker = false;
/** @type {Set<number>} */
const timers = new Set();
/** The timers that have fired. One that is set again is polling. @type {Set<string>} */
const fired = new Set();
/** @type {Animation[]} */
let stoppedLoops = [];
/** @type {WeakRef<ShadowRoot>[]} */
const shadowRoots = [];

function startWatching() {
  const observer = new MutationObserver(() => changes++);
  const everything = { subtree: true, childList: true, attributes: true, characterData: true };
  observer.observe(document, everything);
  Element.prototype.attachShadow = new Proxy(Element.prototype.attachShadow, {
    apply(attach, host, options) {
      const root = Reflect.apply(attach, host, options);
      Reflect.defineProperty(host, SHADOW, { value: root });
      observer.observe(root, everything);
      shadowRoots.push(new WeakRef(root));
      return root;
    },
  });
  const noting = (/** @type {(...given: never[]) => unknown} */ start) => (/** @type {never[]} */ ...given) => {
    hasLastingWorker = true;
    return start(...given);
  };
  if (window.ServiceWorkerContainer) {
    const { prototype } = ServiceWorkerContainer;
    prototype.register = new Proxy(prototype.register, { apply: noting(Reflect.apply) });
  }
  window.SharedWorker &&= new Proxy(SharedWorker, { construct: /** @type {() => object} */ (noting(Reflect.construct)) });
  window.setTimeout = new Proxy(window.setTimeout, { apply: (_set, _self, given) => setWatchedTimer(given) });
  window.clearTimeout = new Proxy(window.clearTimeout, {
    apply(_clear, _self, [id]) {
      timers.delete(id);
      clearTimeout(id);
    },
  });
}

/** The page's own callback stays as it is, and so do its stack traces. @param {unknown[]} given */
function setWatchedTimer(given) {
  const id = Reflect.apply(setTimeout, window, given);
  const delay = Number(given[1]) || 0;
  const key = `${delay} ${typeof given[0] === "function" ? Function.prototype.toString.call(given[0]).slice(0, 200) : ""}`;
  if (delay <= LONGEST_AWAITED_TIMER && !fired.has(key)) {
    timers.add(id);
    setTimeout(() => timers.delete(id) && fired.add(key), delay);
  }
  return id;
}

function runningAnimations() {
  const roots = [document, ...shadowRoots.flatMap((root) => root.deref() ?? [])];
  for (const frame of document.querySelectorAll("iframe")) {
    if (frame.contentDocument) roots.push(frame.contentDocument);
  }
  const all = roots.flatMap((root) => root.getAnimations());
  // The time of an animation that scrolling drives is no number.
  return all.filter((animation) => animation.playState === "running" && typeof animation.currentTime === "number");
}

/** @param {Animation} animation */
function isLoop(animation) {
  return Number(animation.effect?.getComputedTiming().activeDuration) > LONGEST_ENTRANCE;
}

/** Takes fades and slides to their end, and says whether there were any. */
function finishEntrances() {
  const entrances = runningAnimations().filter((animation) => {
    return animation.playbackRate !== 0 && Number(animation.effect?.getComputedTiming().endTime) <= LONGEST_ENTRANCE;
  });
  for (const animation of entrances) animation.finish();
  return entrances.length > 0;
}

/** @type {CSSStyleSheet | undefined} */
let withoutCaret;

/** Stops what would make two pictures of one page differ, until the next `pulse`. */
function holdStill() {
  stoppedLoops = runningAnimations().filter(isLoop);
  for (const animation of stoppedLoops) animation.cancel();
  if (!withoutCaret && document.activeElement !== document.body) {
    withoutCaret = new CSSStyleSheet();
    withoutCaret.replaceSync("* { caret-color: transparent !important }");
    document.adoptedStyleSheets = [...document.adoptedStyleSheets, withoutCaret];
  }
}

/** A page that can't be drawn yet gets no frames. @returns {Promise<unknown>} */
function nextFrame() {
  return new Promise((resolve) => {
    requestAnimationFrame(resolve);
    setTimeout(resolve, 250);
  });
}

function refreshesSoon() {
  const content = document.querySelector("meta[http-equiv=refresh i]")?.getAttribute("content") ?? "";
  return /[;,]\s*\S/.test(content) && parseFloat(content) <= 5;
}

/** What the page is doing now. */
function activity() {
  const [timing] = /** @type {PerformanceNavigationTiming[]} */ (performance.getEntriesByType("navigation"));
  return {
    parsed: document.readyState === "complete" || timing?.domContentLoadedEventStart > 0,
    changes,
    hasTimers: timers.size > 0,
    isLeaving: refreshesSoon(),
  };
}

/** Lets the page draw a frame and run the work that it has queued. */
async function pulse() {
  for (const animation of stoppedLoops.splice(0)) animation.play();
  const before = changes;
  await nextFrame();
  /** @type {IdleDeadline} */
  const idle = await new Promise((resolve) => requestIdleCallback(resolve, { timeout: 50 }));
  if (finishEntrances() || document.fonts.status === "loading") changes++;
  return { ...activity(), isChanging: changes !== before, isWorking: idle.didTimeout };
}

/** Shows each part of a long page once, so that what loads on sight is in the picture. @param {number} limit */
async function scrollThrough(limit) {
  measureAfresh(false);
  const page = scroller(document);
  const end = page.scrollHeight > limit ? 0 : page.scrollHeight;
  for (let top = windowBox.h; top < end; top += windowBox.h) {
    page.scrollTo({ top, behavior: "instant" });
    await nextFrame();
    await nextFrame();
  }
  page.scrollTo({ top: 0, left: 0, behavior: "instant" });
}
