// What harness calls.

function address() {
  return location.href;
}

startWatching();
Reflect.defineProperty(window, "harness:page", {
  value: { address, activity, pulse, scrollThrough, survey, aim, focusOn, fillIn, choose, awaitVisible, awaitTexts },
});
