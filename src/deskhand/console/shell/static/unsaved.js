// Tracks which forms have unsaved changes, marks them, and asks before the page is left.
const GUARDED = ".frame form[data-send]:not(.inline, [data-unguarded])";
const saved = new WeakMap();
const touched = new Set();

/** A text that is equal for equal fields. */
export function stateOf(fields) {
  return JSON.stringify([...fields].map(([name, value]) => [name, value instanceof File ? [value.name, value.size] : value]));
}

/** A copy without what was typed, which on a slow line happens before the scripts are there. */
export function asServed(form) {
  const copy = form.cloneNode(true);
  copy.reset();
  return copy;
}

export const isUnsaved = (form) => form.isConnected && touched.has(form) && stateOf(new FormData(form)) !== saved.get(form);

function say(form) {
  for (const note of form.querySelectorAll("[data-unsaved]")) note.hidden = !isUnsaved(form);
}

export function markSaved(form, state = stateOf(new FormData(form))) {
  saved.set(form, state);
  say(form);
}

export const isAnyUnsaved = () => [...touched].some(isUnsaved);
export const abandonAll = () => touched.clear();

document.addEventListener("input", ({ target }) => {
  const form = target.closest(GUARDED);
  if (!form || "sendOnChange" in target.dataset) return;
  touched.add(form);
  say(form);
}, true);

addEventListener("beforeunload", (event) => {
  if (isAnyUnsaved()) event.preventDefault();
});

for (const form of document.querySelectorAll(GUARDED)) {
  if ("editor" in form.dataset) touched.add(form);
  markSaved(form, stateOf(new FormData(asServed(form))));
}
