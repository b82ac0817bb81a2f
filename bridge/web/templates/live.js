// Opens questions in the list, sends their forms in place, and keeps the page up to date. Every page works without it.
const POLL = 2_000;
const POLL_HIDDEN = 30_000;
const REFRESH = 15_000; // so that what changes with time alone is shown too
const PATIENCE = 30_000;
const DOUBLE_TAP = 5_000;
const AIMING = 1_000; // how long before it lands a tap may have been aimed

const rows = document.getElementById("rows");
const sending = new Set(); // the refs whose forms are on their way
let inUse = false; // once a row has been opened, the rows keep their order
let lastSentOnce = -Infinity; // when a form that must not go twice was sent

async function load(address, options = {}, patience = PATIENCE) {
  const response = await fetch(address, { ...options, cache: "no-store", signal: AbortSignal.timeout(patience) });
  const text = await response.text();
  return { response, text, page: new DOMParser().parseFromString(text, "text/html") };
}

function element(tag, className, text) {
  return Object.assign(document.createElement(tag), { className, textContent: text });
}

// Drafts. They outlast a redraw, a reload and signing in again, but only as the same person.

const personOf = (page) => page.querySelector("[data-person]")?.dataset.person;
if (sessionStorage.getItem("person") !== personOf(document)) sessionStorage.clear();
sessionStorage.setItem("person", personOf(document));

const draftKey = (card) => `draft ${card.dataset.id}`;
const answerForm = (card) => (card.hasAttribute("data-closed") ? null : card.querySelector(".answer form"));

const inputsOf = (form) => [...form.querySelectorAll("input:not([type=hidden], [name=confirm]), textarea, select")];
const isTick = (input) => ["radio", "checkbox"].includes(input.type);

function isChanged(input) {
  if (input.options) return input.value !== (input.querySelector("[selected]")?.value ?? "");
  return isTick(input) ? input.checked !== input.defaultChecked : input.value !== input.defaultValue;
}

function saveDraft(card, more = {}) {
  const inputs = inputsOf(answerForm(card));
  const entered = inputs.filter((input) => !isTick(input) || input.checked).map(({ name, value }) => [name, value]);
  const changed = inputs.filter((input) => input.name.startsWith("f.") && isChanged(input));
  const lines = changed.map((input) => `${input.name.slice(2)}: ${isTick(input) && !input.checked ? "not " : ""}${input.value}`);
  const text = [...lines, answerForm(card).elements.text?.value ?? ""].join("\n").trim();
  sessionStorage.setItem(draftKey(card), JSON.stringify({ ...draftOf(card), entered, text, ...more }));
}

function draftOf(card) {
  return JSON.parse(sessionStorage.getItem(draftKey(card)));
}

function restoreDraft(card) {
  const draft = draftOf(card);
  const form = answerForm(card);
  if (draft && form) {
    for (const input of inputsOf(form)) {
      const values = draft.entered.filter(([name]) => name === input.name).map(([, value]) => value);
      if (isTick(input)) input.checked = values.includes(input.value);
      else input.value = values[0] ?? input.value;
      // What will be sent must be in view.
      if (isChanged(input) && input.name !== "to") input.closest("details")?.toggleAttribute("open", true);
    }
    // Its reply was lost, so it may have acted. Under the same name it cannot act twice.
    if (draft.sentAs) form.elements.form.value = draft.sentAs;
  } else if (draft?.text.trim() && !card.querySelector(".answer").textContent.includes(draft.text.trim())) {
    card.querySelector(".answer").append(element("p", "soft", "What you wrote was not sent:"), element("p", "comment", draft.text));
  }
}

// Cards

function adopt(card) {
  if (rows) card.querySelector("#answer")?.removeAttribute("id");
  return card;
}

function update(card, fresh, { answered = false } = {}) {
  card.toggleAttribute("data-closed", fresh.hasAttribute("data-closed"));
  for (const part of [...adopt(fresh).children]) {
    const old = card.querySelector(`[data-part=${part.dataset.part}]`);
    const isAnswer = part.dataset.part === "answer";
    if (old.dataset.version === part.dataset.version && !(isAnswer && answered)) continue;
    const wasTyping = old.contains(document.activeElement) && document.activeElement.name === "text";
    old.replaceWith(part);
    if (part.dataset.part === "remarks" && !answered) card.querySelector(".answer [data-receipt=noted]")?.remove(); // it may hold the tally
    if (isAnswer) restoreDraft(card);
    if (wasTyping) part.querySelector("[name=text]")?.focus({ preventScroll: true });
  }
}

async function toggle(row) {
  const head = row.querySelector(".head");
  const isOpen = row.classList.toggle("open");
  head.setAttribute("aria-expanded", isOpen);
  inUse = true;
  if (!isOpen || row.querySelector("[data-card], .loading")) return;
  row.querySelector(".notice")?.remove();
  const loading = row.appendChild(element("p", "soft loading", "Loading…"));
  try {
    restoreDraft(row.appendChild(adopt((await load(head.href)).page.querySelector("[data-card]"))));
  } catch {
    row.classList.remove("open");
    row.append(element("p", "notice", "It could not be loaded. Tap it to try again."));
  }
  loading.remove();
}

async function send(form, button, card) {
  const ref = card.dataset.card;
  if (sending.has(ref)) return;
  const isAnswer = form === answerForm(card);
  const body = new URLSearchParams(new FormData(form, button));
  if (isAnswer) saveDraft(card, { sentAs: body.get("form") });
  sending.add(ref);
  card.ariaBusy = form.inert = true; // what was typed from now on would be lost with the form
  const { response, page } = await load(form.getAttribute("action"), { method: "POST", body }).catch(() => ({}));
  sending.delete(ref);
  card.ariaBusy = null;
  form.inert = false;
  const fresh = page?.querySelector("[data-card]");
  if (fresh) {
    if (isAnswer) sessionStorage.removeItem(draftKey(card));
    update(card, fresh, { answered: true });
    if (isAnswer && !response.redirected && answerForm(card)) saveDraft(card);
  } else {
    const refusal = response?.status < 500 && page.querySelector(".card > p")?.textContent;
    const why = response?.status === 401 ? "You are signed out, so that was not sent. Reload to sign in."
      : refusal || "askbridge did not reply, so that may not have been sent. Press it again: it counts only once.";
    card.querySelector("[data-receipt]")?.remove();
    card.querySelector(".answer").prepend(Object.assign(element("p", "notice", why), { role: "alert" }));
    card.querySelector(".answer > .notice").dataset.receipt = "unsure";
  }
  const receipt = card.querySelector("[data-receipt]");
  const row = card.closest("#rows > li");
  if (row && receipt?.dataset.receipt === "accepted") { // done with, so it gives its room to the next
    row.classList.remove("open");
    card.remove();
    row.append(receipt);
    row.querySelector(".head").setAttribute("aria-expanded", false);
    row.querySelector(".head").focus();
  }
  receipt?.scrollIntoView({ block: "nearest" });
  lastRefresh = 0;
}

// When the page changes, another button can come to lie under a finger. So one that is new or has moved takes no tap
// for a moment.

const timers = new WeakMap();
let tops = new Map();

function noteButtons() {
  const buttons = [...document.querySelectorAll("[data-card] button")];
  tops = new Map(buttons.map((button) => [button, button.getBoundingClientRect().top]));
}

function restMovedButtons() {
  const before = tops;
  noteButtons();
  for (const [button, top] of tops) {
    if (before.has(button) && Math.abs(top - before.get(button)) < 2) continue;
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

// Live updates

async function refreshRows(page) {
  const listed = [...page.getElementById("rows").children];
  const fresh = new Map([...listed, ...(page.getElementById("also")?.children ?? [])].map((row) => [row.id, row]));
  if (!inUse) {
    const order = (all) => [...all].map((row) => row.id).join();
    if (order(listed) !== order(rows.children)) return rows.replaceChildren(...listed);
  }
  // A new row goes last: slid in above, it could move a form under a finger.
  rows.append(...listed.filter((row) => !document.getElementById(row.id)));
  for (const row of [...rows.children]) {
    const now = fresh.get(row.id);
    if (now === row || sending.has(row.id)) continue;
    if (!now) { // it is on a route that is no longer theirs
      const card = row.querySelector("[data-card]");
      const unsent = card && draftOf(card) && ` What you entered was not sent. ${draftOf(card).text}`;
      if (card) rows.after(element("p", "notice", `${row.id} is not on your routes any more.${unsent || ""}`));
      row.remove();
      continue;
    }
    const [head, newHead] = [row, now].map((each) => each.querySelector(".head"));
    if (head.innerHTML !== newHead.innerHTML) head.replaceChildren(...newHead.childNodes);
    row.classList.toggle("closed", now.classList.contains("closed"));
    const card = row.querySelector("[data-card]");
    const isBehind = row.dataset.version !== now.dataset.version || row.querySelector("[data-retried] [data-receipt=open]");
    if (card && isBehind) await refreshCard(card, new URL(head.href));
    row.dataset.version = now.dataset.version;
  }
}

// What was fetched while the card's form was being sent may be older than what the card shows.
async function refreshCard(card, address) {
  const before = card.querySelector(".answer");
  const retried = card.querySelector("[data-retried]")?.dataset.retried;
  if (retried) address.searchParams.set("retried", retried);
  const loaded = await loadAsBefore(address);
  const isCurrent = before === card.querySelector(".answer") && !sending.has(card.dataset.card);
  if (isCurrent) update(card, loaded.page.querySelector("[data-card]"));
  return loaded;
}

// A page that is another person's now, or is gone, is not patched but loaded anew.
async function loadAsBefore(address) {
  const loaded = await load(address);
  const isAnothers = loaded.response.ok && personOf(loaded.page) !== personOf(document);
  if (isAnothers || (loaded.response.status === 404 && !rows)) location.reload();
  if (isAnothers || !loaded.response.ok) throw loaded.response;
  return loaded;
}

async function refresh() {
  const address = new URL(location.href);
  for (const name of ["sent", "retried"]) address.searchParams.delete(name);
  if (rows && inUse) address.searchParams.set("also", [...rows.children].map((row) => row.id.slice(2)));
  const wasInUse = inUse;
  const { page } = await (rows ? loadAsBefore(address) : refreshCard(ownCard, address));
  if (inUse !== wasInUse) return refresh(); // it does not know of the rows that are shown
  document.title = page.title;
  for (const old of document.querySelectorAll("[data-follows]")) {
    const now = page.querySelector(`[data-follows=${old.dataset.follows}]`);
    if (old.innerHTML !== now.innerHTML) old.replaceChildren(...now.childNodes);
  }
  if (rows) await refreshRows(page);
}

let stamp;
let lastRefresh = 0;

async function follow() {
  const offline = document.getElementById("offline");
  for (;;) {
    try {
      const { response, text } = await load("/inbox/live", {}, PATIENCE / 4);
      if (!response.ok) throw response;
      if (text !== stamp || Date.now() - lastRefresh > REFRESH) {
        lastRefresh = Date.now();
        await refresh();
        stamp = text;
      }
      offline.hidden = true;
    } catch (error) {
      stamp = undefined;
      offline.hidden = false;
      offline.textContent = error.status === 401 ? "Live updates are off: you are signed out. Reload to sign in."
        : "Live updates are off, so this page may be out of date. Trying again…";
    }
    await new Promise((resolve) => {
      setTimeout(resolve, document.hidden ? POLL_HIDDEN : POLL);
      document.onvisibilitychange = resolve;
    });
  }
}

document.addEventListener("click", (event) => {
  const head = event.target.closest("#rows .head");
  const skip = event.target.closest("#rows [data-skip]");
  if (!(head || skip) || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  if (head) toggle(head.parentElement);
  else skip.closest("[data-card]").querySelector(".answer").scrollIntoView();
});
document.addEventListener("click", ({ target }) => {
  if (target.matches("[data-discard]")) sessionStorage.removeItem(draftKey(target.closest("[data-card]")));
});
document.addEventListener("input", ({ target }) => target.closest(".answer") && saveDraft(target.closest("[data-card]")));
document.addEventListener("submit", (event) => {
  if (event.target.matches("[data-sign-out]")) sessionStorage.clear();
  if (event.target.matches("[data-once]")) {
    if (event.timeStamp - lastSentOnce < DOUBLE_TAP) event.preventDefault();
    else lastSentOnce = event.timeStamp;
  }
  const card = event.target.closest("[data-card]");
  if (!card) return;
  event.preventDefault();
  send(event.target, event.submitter, card);
});

const ownCard = document.querySelector("[data-card]");
if (ownCard) restoreDraft(ownCard);
if (rows || ownCard) {
  guardButtons();
  follow();
}
