// The editor's form: fields that depend on others, the parameter rows, and unsaved changes.
import { clearErrors, fieldsOf, showError } from "../shell/forms.js";
import { load } from "../shell/requests.js";

const editor = document.getElementById("editor");
const unsaved = document.getElementById("unsaved");
const state = () => String(fieldsOf(editor));
const announceChange = () => editor.dispatchEvent(new Event("input"));
let saved = state();
let submitted = saved;
let addedRows = 0;

function update() {
  for (const part of editor.querySelectorAll("[data-when]")) {
    part.hidden = !part.dataset.is.split(" ").includes(editor.elements[part.dataset.when].value);
  }
  if (unsaved) unsaved.hidden = state() === saved;
}

function addRow() {
  const rows = document.getElementById("rows");
  const blank = document.getElementById("blank-row").innerHTML;
  rows.insertAdjacentHTML("beforeend", blank.replaceAll('"ROW', `"added${++addedRows}`));
  rows.lastElementChild.querySelector("input:not([type=hidden])").focus();
}

function removeRow(row) {
  row.remove();
  editor.querySelector("[data-add-row]").focus();
}

function markReadOnly() {
  editor.elements.read_only.checked = true;
  editor.elements.read_only.focus();
}

async function switchView() {
  const wasSaved = state() === saved;
  clearErrors(editor);
  try {
    await load(document.getElementById("parameters"), "/console/tools/parameters", fieldsOf(editor));
    // The user may have moved on to another field meanwhile.
    if (document.activeElement.matches("body, #parameters *")) editor.querySelector("[data-switch-view]").focus();
    if (wasSaved) saved = state();
  } catch (error) {
    showError(editor, error);
  }
}

editor.addEventListener("click", async ({ target }) => {
  if (target.closest("[data-add-row]")) addRow();
  else if (target.closest("[data-remove-row]")) removeRow(target.closest(".parameter"));
  else if (target.closest("[data-switch-view]")) await switchView();
  else if (target.closest("[data-read-only]")) markReadOnly();
  else return;
  announceChange();
});

editor.addEventListener("input", update);
editor.addEventListener("submit", () => {
  if (!editor.ariaBusy) submitted = state();
});

editor.addEventListener("sent", () => {
  saved = submitted;
  const title = new URLSearchParams(saved).get("title");
  document.querySelector("h1").textContent = title;
  document.title = `${title} · Deskhand`;
  update();
});

document.getElementById("delete-tool")?.form.addEventListener("sent", () => (saved = state()));

addEventListener("beforeunload", (event) => {
  if (state() !== saved) event.preventDefault();
});

update();
