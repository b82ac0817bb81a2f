// Drafts. They outlast a redraw, a reload and signing in again, but only as the same person, or by the same mail.
// A draft has the `values` of each input by name, and the answer's `text`, which is shown if it can no longer be sent.

function element(tag, className, text) {
  return Object.assign(document.createElement(tag), { className, textContent: text });
}

const personOf = (page) => page.querySelector("[data-person]")?.dataset.person;
if (personOf(document)) {
  if (sessionStorage.getItem("person") !== personOf(document)) sessionStorage.clear();
  sessionStorage.setItem("person", personOf(document));
}

const draftKey = (card) => `draft ${card.dataset.id}`;
const draftOf = (card) => JSON.parse(sessionStorage.getItem(draftKey(card)));
const storeDraft = (card, draft) => sessionStorage.setItem(draftKey(card), JSON.stringify(draft));
const wordsOf = (draft) => [draft.text, draft.values?.comment].join("\n").trim();

const inputsOf = (within) => [...within.querySelectorAll("input:not([type=hidden], [name=confirm]), textarea, select")];
const isTick = (input) => ["radio", "checkbox"].includes(input.type);
const isField = (name) => name.startsWith("f.");
const isWritten = (name) => name === "text" || isField(name);

function isChanged(input) {
  if (input.options) return input.value !== (input.querySelector("[selected]")?.value ?? "");
  return isTick(input) ? input.checked !== input.defaultChecked : input.value !== input.defaultValue;
}

function answerInWords(inputs) {
  const changed = inputs.filter((input) => isField(input.name) && isChanged(input));
  const lines = changed.map((input) => `${input.name.slice(2)}: ${isTick(input) && !input.checked ? "not " : ""}${input.value}`);
  return [...lines, inputs.find(({ name }) => name === "text")?.value ?? ""].join("\n").trim();
}

// A page may show only some of the inputs, such as the box for a comment. What the others held is kept.
function saveDraft(card, more = {}) {
  const inputs = inputsOf(card.querySelector(".answer"));
  const draft = { text: "", values: {}, ...draftOf(card), ...more };
  for (const { name } of inputs) draft.values[name] = [];
  for (const input of inputs) if (!isTick(input) || input.checked) draft.values[input.name].push(input.value);
  if (inputs.some(({ name }) => isWritten(name))) draft.text = answerInWords(inputs);
  storeDraft(card, draft);
}

function forget(card, names) {
  const draft = draftOf(card);
  if (!draft?.values) return;
  for (const name of names) delete draft.values[name];
  if (names.some(isWritten)) draft.text = "";
  storeDraft(card, draft);
}

function forgetSent(card, names) {
  if (!names.length) return;
  forget(card, names);
  storeDraft(card, { ...draftOf(card), sentAs: undefined });
}

function discardEdit(card) {
  forget(card, Object.keys(draftOf(card)?.values ?? {}).filter(isField));
}

// The option of the mail's button that was just pressed counts for more than one that was ticked before.
function yieldToLink(card) {
  const isReload = performance.getEntriesByType("navigation")[0]?.type === "reload";
  if (new URLSearchParams(location.search).has("o") && !isReload) forget(card, ["o"]);
}

function restoreDraft(card) {
  const draft = draftOf(card);
  if (!draft) return;
  const answer = card.querySelector(".answer");
  for (const input of inputsOf(answer)) {
    const values = draft.values?.[input.name];
    if (!values) continue;
    if (isTick(input)) input.checked = values.includes(input.value);
    else input.value = values[0];
    // What will be sent must be in view.
    if (isChanged(input) && input.name !== "to") input.closest("details")?.toggleAttribute("open", true);
  }
  // Its reply was lost, so it may have acted. Under the same name it cannot act twice.
  if (draft.sentAs) for (const name of answer.querySelectorAll("[name=form]")) name.value = draft.sentAs;
  const isShown = [...card.querySelectorAll(".answer, .outcome")].some((part) => part.textContent.includes(draft.text));
  if (card.hasAttribute("data-closed") && !isShown) {
    answer.append(element("p", "soft", "What you wrote was not sent:"), element("p", "comment", draft.text));
  }
}
