// Runs the editor's "Try it out" panel: the live preview, the test, and inserting a clicked field
// into the response template.
import { clearErrors, firstFault, showError } from "../shell/errors.js";
import { fieldsOf } from "../shell/forms.js";
import { load, request } from "../shell/requests.js";
import { toast } from "../shell/toast.js";
import { controlsOf } from "./renaming.js";

const PAUSE_MS = 200;
const editor = document.getElementById("editor");
const bench = document.getElementById("bench");
const result = document.getElementById("result");
const { response_template: response, receipt_template: receipt } = editor.elements;
const shown = new WeakMap();
// Outlasts a control, which is gone for a moment while its parameter's name is retyped.
const typed = new Map();
let lastTemplate = response;
let timer;
let newest;

const bothForms = (submitter) => new URLSearchParams([...fieldsOf(editor), ...fieldsOf(bench, submitter)]);

/** Leaves a part alone if it has not changed, and keeps what was typed into it if it has. */
function show(place, html) {
  if (!place || shown.get(place) === html) return;
  shown.set(place, html);
  const controls = () => [...place.querySelectorAll("[name]")];
  for (const { name, value } of controls()) typed.set(name, value);
  const focused = place.contains(document.activeElement) && document.activeElement.name;
  place.innerHTML = html.trim();
  for (const control of controls()) {
    control.value = typed.get(control.name) ?? "";
    if (control.name === focused) control.focus();
  }
  place.dispatchEvent(new Event("loaded", { bubbles: true }));
}

async function preview() {
  const ticket = (newest = {});
  try {
    const parts = await (await request("/console/tools/preview", bothForms())).json();
    if (ticket !== newest) return;
    for (const [id, html] of Object.entries(parts)) show(document.getElementById(id), html);
  } catch (error) {
    const place = document.getElementById("preview");
    shown.delete(place);
    place.textContent = error.message;
  }
}

function changed() {
  // Consent to a write is for the request that was on the screen.
  document.getElementById("confirm-write")?.remove();
  clearTimeout(timer);
  timer = setTimeout(preview, PAUSE_MS);
}

/** A field gets a line of its own with its label, unless it goes into a sentence that is being written. */
function insert(template, liquid, labelled) {
  const before = template.value.slice(0, template.selectionStart).split("\n").at(-1);
  const after = template.value.slice(template.selectionEnd).split("\n")[0];
  const inSentence = after.trim() || /\S\s+$|[:=(#]$/.test(before);
  let text = /[}:]$/.test(before) ? ` ${liquid}` : liquid;
  if (labelled && !inSentence) text = before.trim() ? `\n${labelled}` : labelled;
  template.setRangeText(text, template.selectionStart, template.selectionEnd, "end");
  template.dispatchEvent(new Event("input", { bubbles: true }));
  // Where the bench stands below the editor, going to the template would lose the reader's place.
  if (getComputedStyle(bench).position !== "sticky") return toast(liquid);
  template.focus({ preventScroll: true });
  template.scrollIntoView({ block: "nearest" });
}

bench.addEventListener("submit", async (event) => {
  event.preventDefault();
  if (bench.ariaBusy) return;
  [editor, bench].forEach(clearErrors);
  // A rule that is half chosen has no CEL yet, and the test would pass without it.
  const fault = firstFault(document.getElementById("rules"));
  if (fault) return showError(editor, fault);
  bench.ariaBusy = "true";
  const fields = bothForms(event.submitter);
  result.replaceChildren();
  newest = null;
  try {
    await load(result, "/console/tools/test", fields);
    result.focus({ preventScroll: true });
    result.scrollIntoView({ block: "nearest" });
  } catch (error) {
    if (error.field) showError(/^(sample|variables|contact)\b/.test(error.field) ? bench : editor, error);
    else toast(error.message, "bad");
  } finally {
    bench.ariaBusy = null;
    preview();
  }
});

bench.addEventListener("click", ({ target }) => {
  const { insert: liquid, labelled, fault, message, dismiss } = target.closest("button")?.dataset ?? {};
  if (liquid) insert(lastTemplate.isConnected ? lastTemplate : receipt, liquid, labelled);
  if (dismiss !== undefined) result.replaceChildren();
  if (fault) {
    clearErrors(editor);
    showError(editor, { message, field: fault });
  }
});

editor.addEventListener("input", changed);
bench.addEventListener("input", changed);
document.getElementById("receipt-fields").addEventListener("click", ({ target }) => {
  if (target.dataset.insert) insert(controlsOf(editor, "receipt_template").includes(lastTemplate) ? lastTemplate : receipt, target.dataset.insert);
});
for (const template of [response, receipt]) template.setSelectionRange(template.value.length, template.value.length);
editor.addEventListener("focusin", ({ target }) => {
  if ([response, ...controlsOf(editor, "receipt_template")].includes(target)) lastTemplate = target;
});
preview();
