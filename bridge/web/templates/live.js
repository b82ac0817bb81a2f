// Keeps the parts marked data-live up to date. A part that has not changed is left alone, with whatever is typed in it.
const region = document.querySelector("[data-live]");

async function refresh() {
  const response = await fetch(region.dataset.live);
  if (!response.ok) return;
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  const fresh = [...page.querySelector("[data-live]").children];
  const shown = new Map([...region.children].map((part) => [part.id, part]));
  document.title = page.title;

  for (const part of fresh) {
    const old = shown.get(part.id);
    shown.delete(part.id);
    // A new card goes last: slid in above, it could take a click that was meant for another.
    if (!old) region.append(part);
    else if (old.dataset.version !== part.dataset.version && !inUse(old)) old.replaceWith(part);
  }
  // For the same reason a closed card keeps its place until the next visit.
  for (const gone of shown.values()) {
    gone.classList.add("gone");
    gone.querySelectorAll("button").forEach((button) => (button.disabled = true));
  }
}

function inUse(part) {
  const typed = [...part.querySelectorAll("textarea, input[type=text]")].some((field) => field.value);
  return typed || part.querySelector("input:checked") !== null;
}

if (region) new EventSource("/inbox/live").onmessage = () => refresh().catch(() => {});
