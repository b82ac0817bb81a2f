// Keeps the page up to date.

const POLL = 2_000;
const POLL_HIDDEN = 30_000;
const REFRESH = 15_000; // so that what changes with time alone is shown too
// In the background, only the list has something to show: the count in its title.
const LONGEST_HIDDEN = rows ? 8 * 3_600_000 : 0;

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
      const unsent = card && draftOf(card) && ` What you entered was not sent. ${wordsOf(draftOf(card))}`;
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
  const isGone = loaded.response.status === 404 && !rows;
  const hasLostItsCard = loaded.response.ok && isMailPage && !loaded.page.querySelector("[data-card]");
  if (isAnothers || isGone || hasLostItsCard) location.reload();
  if (isAnothers || !loaded.response.ok) throw loaded.response;
  return loaded;
}

async function refresh() {
  const address = new URL(sessionList?.dataset.address ?? location.href, location.href);
  for (const name of ["sent", "retried"]) address.searchParams.delete(name);
  if (rows && inUse) address.searchParams.set("also", [...rows.children].map((row) => row.id.slice(2)));
  const wasInUse = inUse;
  const { page } = await (rows || sessionList ? loadAsBefore(address) : refreshCard(ownCard, address));
  if (inUse !== wasInUse) return refresh(); // it does not know of the rows that are shown
  document.title = page.title;
  for (const old of document.querySelectorAll("[data-follows]")) {
    const now = page.querySelector(`[data-follows=${old.dataset.follows}]`);
    if (old.innerHTML !== now.innerHTML) old.replaceChildren(...now.childNodes);
  }
  if (rows) await refreshRows(page);
  if (sessionList) refreshSessions(page);
}

let lastSeen = Date.now();

// Wait until it is time to look again. A tab that has been in the background for long waits until it is shown.
function nextLook() {
  if (!document.hidden) lastSeen = Date.now();
  const isAsleep = document.hidden && Date.now() - lastSeen >= LONGEST_HIDDEN;
  if (isAsleep) document.title = document.title.replace(/^\(\d+\) /, ""); // the count would go out of date
  return new Promise((resolve) => {
    if (!isAsleep) setTimeout(resolve, document.hidden ? POLL_HIDDEN : POLL);
    document.onvisibilitychange = resolve;
  });
}

async function follow() {
  const offline = document.getElementById("offline");
  let stamp;
  for (;;) {
    try {
      const { response, text } = await load(ownCard?.dataset.stamp ?? "/inbox/live", {}, PATIENCE / 4);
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
      if (isMailPage && [403, 404].includes(error.status)) {
        offline.textContent = "Live updates are off: this link does not work for you any more.";
        return;
      }
      offline.textContent = error.status === 401 ? "Live updates are off: you are signed out. Reload to sign in."
        : "Live updates are off, so this page may be out of date. Trying again…";
    }
    await nextLook();
  }
}

if (rows || ownCard || sessionList) {
  guardButtons();
  follow();
}
