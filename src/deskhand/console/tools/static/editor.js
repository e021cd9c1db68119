// Runs the editor's parameter table: its rows, the view as JSON Schema, and renames in templates and rules.
import { clearErrors, showError } from "../shell/errors.js";
import { fieldsOf } from "../shell/forms.js";
import { load } from "../shell/requests.js";
import { isUnsaved, markSaved } from "../shell/unsaved.js";
import { controlsOf, renamed, renamedInCel, rewrite } from "./renaming.js";

// Each template, with the variable under which it finds the parameters.
const TEMPLATES = { endpoint_url: "", request_template: "", response_template: "arguments", receipt_template: "arguments", confirmation_template: "arguments" };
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
function renamedRows() {
  const inputs = [...editor.querySelectorAll(".parameter-name")];
  const nameOf = (input) => input.value.trim();
  const isUnique = (name) => name && inputs.filter((each) => nameOf(each) === name).length === 1;
  const names = new Map();
  for (const input of inputs.filter((each) => nameOf(each) !== each.defaultValue && isUnique(nameOf(each)))) {
    // A name that another row still goes by is not this row's to take yet.
    if (inputs.some((each) => each.defaultValue === nameOf(input) && !isUnique(nameOf(each)))) continue;
    if (input.defaultValue) names.set(input.defaultValue, nameOf(input));
    input.defaultValue = nameOf(input);
  }
  return names;
}

/** As on the server, one name that is gone beside one that is new counts as a rename. */
function renamedInSchema(schema) {
  try {
    const [before, after] = [schema.defaultValue, schema.value].map((text) => Object.keys(JSON.parse(text).properties));
    const [gone, added] = [before.filter((name) => !after.includes(name)), after.filter((name) => !before.includes(name))];
    schema.defaultValue = schema.value;
    return new Map(gone.length === 1 && added.length === 1 ? [[gone[0], added[0]]] : []);
  } catch {
    return new Map(); // the server says what is wrong with it
  }
}

function followRenames() {
  const schema = editor.querySelector("textarea[name=parameters]");
  const names = schema ? renamedInSchema(schema) : renamedRows();
  if (!names.size) return;
  for (const [field, root] of Object.entries(TEMPLATES)) {
    for (const template of controlsOf(editor, field)) rewrite(template, renamed(template.value, names, root));
  }
  for (const message of editor.querySelectorAll(".rule-message")) rewrite(message, renamed(message.value, names, "arguments"));
  for (const cel of editor.querySelectorAll(".expression textarea")) rewrite(cel, renamedInCel(cel.value, names, "arguments"));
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
