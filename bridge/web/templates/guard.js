// When the page changes, another button can come to lie under a finger. So one that is new or has moved takes no tap
// for a moment. Nor does an option that has moved.

const AIMING = 1_000; // how long before it lands a tap may have been aimed

const timers = new WeakMap();
let tops = new Map();

function noteButtons() {
  const buttons = [...document.querySelectorAll(":is([data-card], #sessions) :is(button, .option)")];
  tops = new Map(buttons.map((button) => [button, button.getBoundingClientRect().top]));
}

function restMovedButtons() {
  const before = tops;
  noteButtons();
  for (const [button, top] of tops) {
    if (before.has(button) && Math.abs(top - before.get(button)) < 2) continue;
    if (!before.has(button) && button.matches(".option")) continue;
    button.toggleAttribute("data-moved", true);
    clearTimeout(timers.get(button));
    timers.set(button, setTimeout(() => button.removeAttribute("data-moved"), AIMING));
  }
}

function guardButtons() {
  noteButtons();
  for (const byThePerson of ["scroll", "resize", "input", "toggle"]) addEventListener(byThePerson, noteButtons, true);
  const changes = { subtree: true, childList: true, attributeFilter: ["class", "hidden"] };
  new MutationObserver(restMovedButtons).observe(document.body, changes);
  document.addEventListener("load", restMovedButtons, true); // a picture takes its room
}
