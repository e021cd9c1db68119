// The editor's parameters: their rows, the view as JSON Schema, and templates that follow a rename.
import { clearErrors, fieldsOf, showError } from "../shell/forms.js";
import { load } from "../shell/requests.js";
import { isUnsaved, markSaved } from "../shell/unsaved.js";
import { renamed } from "./renaming.js";

const editor = document.getElementById("editor");
const announceChange = () => editor.dispatchEvent(new Event("input"));
let addedRows = 0;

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
  const wasUnsaved = isUnsaved(editor);
  clearErrors(editor);
  try {
    await load(document.getElementById("parameters"), "/console/tools/parameters", fieldsOf(editor));
    // The user may have moved on to another field meanwhile.
    if (document.activeElement.matches("body, #parameters *")) editor.querySelector("[data-switch-view]").focus();
    if (!wasUnsaved) markSaved(editor);
  } catch (error) {
    showError(editor, error);
  }
}

/** A row's default value is the name under which the templates know it. */
function followRenames() {
  const inputs = [...editor.querySelectorAll(".parameter-name")];
  const isUnique = (name) => name && inputs.filter((each) => each.value.trim() === name).length === 1;
  const names = new Map();
  for (const input of inputs.filter((each) => each.value.trim() !== each.defaultValue && isUnique(each.value.trim()))) {
    // A name that another row still goes by is not this row's to take yet.
    const taken = inputs.some((each) => each !== input && each.defaultValue === input.value.trim() && !isUnique(each.value.trim()));
    if (taken) continue;
    if (input.defaultValue) names.set(input.defaultValue, input.value.trim());
    input.defaultValue = input.value.trim();
  }
  if (!names.size) return;
  for (const [field, root] of Object.entries({ endpoint_url: "", request_template: "", response_template: "arguments", receipt_template: "arguments" })) {
    const template = editor.elements[field];
    const text = template && renamed(template.value, names, root);
    if (template && text !== template.value) template.value = text;
  }
  announceChange();
}

editor.addEventListener("click", async ({ target }) => {
  if (target.closest("[data-add-row]")) addRow();
  else if (target.closest("[data-remove-row]")) removeRow(target.closest(".parameter"));
  else if (target.closest("[data-switch-view]")) await switchView();
  else if (target.closest("[data-read-only]")) markReadOnly();
  else return;
  announceChange();
});

for (const name of ["change", "submit"]) editor.addEventListener(name, followRenames);
editor.addEventListener("redrawn", announceChange);
