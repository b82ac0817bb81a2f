// Keeps the Sessions tab up to date. Rows keep their places, and nothing that someone is writing is removed.

const sessionList = document.getElementById("sessions");

const isBeingWritten = (within) => Boolean(within.querySelector("textarea")?.value);

function refreshSessions(page) {
  const fresh = new Map([...page.getElementById("sessions").children].map((row) => [row.id, row]));
  for (const row of [...sessionList.children]) {
    const now = fresh.get(row.id);
    fresh.delete(row.id);
    if (now) updateSession(row, now);
    else if (!isBeingWritten(row)) row.remove();
  }
  sessionList.append(...fresh.values());
}

function updateSession(row, now) {
  for (const part of now.querySelectorAll("[data-part]")) {
    const old = row.querySelector(`[data-part=${part.dataset.part}]`);
    if (old.dataset.version !== part.dataset.version && !isBeingWritten(old)) old.replaceWith(part);
  }
}
