// Opens questions in the list, sends their forms in place, and redraws what has changed. Every page works without it.

const PATIENCE = 30_000;
const DOUBLE_TAP = 5_000;
const FEW_REMARKS = 4; // more than these at once are folded, as they would be after a reload

const rows = document.getElementById("rows");
const ownCard = document.querySelector("[data-card]");
const isMailPage = Boolean(ownCard?.dataset.stamp);
const sending = new Set(); // the refs whose forms are on their way
let inUse = false; // once a row has been opened, the rows keep their order
let lastSentOnce = -Infinity; // when a form that must not go twice was sent
let lastRefresh = 0;

async function load(address, options = {}, patience = PATIENCE) {
  const response = await fetch(address, { ...options, cache: "no-store", signal: AbortSignal.timeout(patience) });
  const text = await response.text();
  return { response, text, page: new DOMParser().parseFromString(text, "text/html") };
}

function adopt(card) {
  if (rows) card.querySelector("#answer")?.removeAttribute("id");
  return card;
}

function update(card, fresh, { answered = false } = {}) {
  card.toggleAttribute("data-closed", fresh.hasAttribute("data-closed"));
  for (const part of adopt(fresh).querySelectorAll("[data-part]")) {
    const name = part.dataset.part;
    const old = card.querySelector(`[data-part=${name}]`);
    if (old.dataset.version === part.dataset.version && !(name === "answer" && answered)) continue;
    if (name === "answer") replaceAnswer(card, old, part);
    else if (name.endsWith("exchange")) extendExchange(old, part);
    else old.replaceWith(part);
    // A receipt may hold the tally, or be about a comment that now has its reply.
    const outdatesReceipt = name === "votes" || name.endsWith("exchange");
    if (outdatesReceipt && !answered) card.querySelector(".answer [data-receipt=noted]")?.remove();
  }
}

function replaceAnswer(card, old, part) {
  const typedIn = old.querySelector("textarea:focus");
  old.replaceWith(part);
  restoreDraft(card);
  const box = [...part.querySelectorAll("textarea")].find(({ name }) => name === typedIn?.name);
  box?.closest("details")?.toggleAttribute("open", true);
  box?.focus({ preventScroll: true });
  box?.setSelectionRange(typedIn.selectionStart, typedIn.selectionEnd);
}

// An exchange only grows. What is shown stays as it is, since someone may be reading it.
function extendExchange(old, part) {
  const added = [...part.querySelectorAll(".remark")].slice(old.querySelectorAll(".remark").length);
  if (added.length > FEW_REMARKS && !old.querySelector("details[open]")) return old.replaceWith(part);
  old.querySelector("[role=log]").append(...added);
  old.dataset.version = part.dataset.version;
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
  const body = new URLSearchParams(new FormData(form, button));
  const isComment = body.getAll("do").at(-1) === "comment";
  const names = inputsOf(form).map(({ name }) => name);
  const sentNames = isComment ? ["comment"] : names;
  // Beside a comment, the answer's entries stay here, and the draft puts them back.
  const confirmation = isComment && body.get("confirm");
  if (isComment) for (const name of [...names, "confirm"]) if (name !== "comment") body.delete(name);
  if (sentNames.length) saveDraft(card, { sentAs: body.get("form") });

  sending.add(ref);
  card.ariaBusy = form.inert = true; // what was typed from now on would be lost with the form
  const { response, page } = await load(form.getAttribute("action"), { method: "POST", body }).catch(() => ({}));
  sending.delete(ref);
  card.ariaBusy = null;
  form.inert = false;

  const fresh = page?.querySelector("[data-card]");
  if (fresh) {
    forgetSent(card, sentNames);
    update(card, fresh, { answered: true });
    if (confirmation) card.querySelector("[name=confirm]")?.setAttribute("value", confirmation);
    if (sentNames.length && !response.redirected) saveDraft(card);
    if (isMailPage && response.redirected) history.replaceState(null, "", response.url); // the link's step is done
  } else {
    showFailure(card, response, page);
  }
  showReceipt(card);
  lastRefresh = 0;
}

function showFailure(card, response, page) {
  const refusal = response?.status < 500 && page.querySelector(".card > p")?.textContent;
  const why = response?.status === 401 ? "You are signed out, so that was not sent. Reload to sign in."
    : refusal || "askbridge did not reply, so that may not have been sent. Press it again: it counts only once.";
  card.querySelector("[data-receipt]")?.remove();
  card.querySelector(".answer").prepend(Object.assign(element("p", "notice", why), { role: "alert" }));
  card.querySelector(".answer > .notice").dataset.receipt = "unsure";
}

function showReceipt(card) {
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
  if (target.matches("[data-discard]")) discardEdit(target.closest("[data-card]"));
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
  const isEnterInAField = event.submitter?.hidden;
  if (!isEnterInAField) send(event.target, event.submitter, card);
});

if (ownCard) {
  yieldToLink(ownCard);
  restoreDraft(ownCard);
}
