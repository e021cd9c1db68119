// Runs the editor's rows of lookups, rules and variables.
import { showFault, toggleCel, updateBuilders, writeCel } from "./builder.js";
import { OFFERS, fillSelect, groupsFor, learnFields, liquidFor } from "./fields.js";
import { controlsOf, renamed, renamedInCel, rewrite } from "./renaming.js";

const section = document.getElementById("rules");
const editor = section.closest("form");
const announceChange = () => editor.dispatchEvent(new Event("input"));
const positionOf = (row) => row.querySelector("[name$='.position']");
const keyOf = (row) => positionOf(row).name.replace(/\.position$/, "");
let addedRows = 0;
let lastConfirmation; // of its languages, the one that was last written in

function update() {
  updateBuilders(section);
  const inserter = section.querySelector(".inserter");
  if (inserter) fillSelect(inserter.querySelector("select"), groupsFor(inserter), OFFERS.printed, { canName: false });
}

function addRow(part) {
  const rows = part.querySelector(".rule-rows");
  const last = Math.max(-1, ...[...rows.children].map((row) => Number(positionOf(row).value)));
  rows.insertAdjacentHTML("beforeend", part.querySelector("template").innerHTML.replaceAll('"ROW', `"${part.dataset.group}:+${++addedRows}`));
  positionOf(rows.lastElementChild).value = last + 1;
  update();
  rows.lastElementChild.querySelector("select").focus();
}

function removeRow(row) {
  row.closest(".rule-part").querySelector("[data-add]").focus();
  row.remove();
}

function moveUp(row) {
  row.after(row.previousElementSibling); // the row itself stays, and keeps the focus
  [...row.parentElement.children].forEach((each, index) => (positionOf(each).value = index));
  if (!row.previousElementSibling) row.querySelector("select, textarea").focus();
}

/** Shows the chosen tool's parameters. One with the name of this tool's own is filled from that. */
function chooseTool(row, select) {
  const place = row.querySelector(".arguments");
  const earlier = new Map([...place.querySelectorAll("textarea")].map(({ ariaLabel, value }) => [ariaLabel, value]));
  const own = groupsFor(row).flatMap(({ fields }) => fields.map(({ path }) => path));
  place.replaceChildren(...Object.keys(JSON.parse(select.selectedOptions[0].dataset.fields ?? "{}")).map((name) => {
    const line = document.getElementById("blank-argument").content.firstElementChild.cloneNode(true);
    const field = (line.querySelector(".expression").dataset.field = `${keyOf(row)}.arguments.${name}`);
    const value = earlier.get(name) || (own.includes(`arguments.${name}`) ? `arguments.${name}` : "");
    Object.assign(line.querySelector("textarea"), { name: field, ariaLabel: name, value });
    line.querySelector("code").textContent = name;
    return line;
  }));
  suggestName(row.querySelector(".lookup-name"), select.value.replace(/^(custom_)?((get|find|fetch|look_?up|list|check|read)_)?((an?|the)_)?/, ""));
}

const suggested = new WeakMap();

/** Fills in a name, unless the user has typed one. */
function suggestName(input, text) {
  if (input.value && input.value !== suggested.get(input)) return;
  input.value = text.replace(/\W+/g, "_").replace(/^_|_$/g, "");
  suggested.set(input, input.value);
}

/** A lookup's default value is the name under which the expressions know it. */
function followRename(input) {
  const [before, after] = [input.defaultValue, input.value.trim()];
  const others = [...section.querySelectorAll(".lookup-name")].filter((each) => each !== input);
  // The server refuses such a name, and the expressions must still be told apart when it is corrected.
  const isTaken = /^(arguments|vars|contact|conversation|channel|now|item|response|r|status|true|false|null|in)$/.test(after);
  if (before === after || !/^[A-Za-z_]\w*$/.test(after) || isTaken || others.some((each) => each.defaultValue === after)) return;
  input.defaultValue = after;
  if (!before) return;
  const names = new Map([[before, after]]);
  const templates = ["confirmation_template", "receipt_template"].flatMap((field) => controlsOf(editor, field));
  for (const cel of section.querySelectorAll(".expression textarea")) rewrite(cel, renamedInCel(cel.value, names, ""));
  for (const template of templates) rewrite(template, renamed(template.value, names, ""));
}

function insertField(select) {
  if (!select.value) return select.focus();
  const template = lastConfirmation?.isConnected ? lastConfirmation : editor.elements.confirmation_template;
  const gap = /[\w}:,]$/.test(template.value.slice(0, template.selectionStart)) ? " " : "";
  template.setRangeText(gap + liquidFor(select.value), template.selectionStart, template.selectionEnd, "end");
  template.focus();
}

section.addEventListener("click", ({ target }) => {
  const button = target.closest("button");
  if (button?.matches("[data-add]")) addRow(button.closest(".rule-part"));
  else if (button?.matches("[data-remove]")) removeRow(button.closest(".rule-row"));
  else if (button?.matches("[data-move-up]")) moveUp(button.closest(".rule-row"));
  else if (button?.matches("[data-toggle-cel]")) toggleCel(button.closest(".expression"));
  else if (button?.matches("[data-insert-field]")) insertField(button.previousElementSibling);
  else return;
  announceChange();
});

section.addEventListener("input", ({ target }) => {
  const [place, row] = [target.closest(".expression"), target.closest(".rule-row")];
  if (place) writeCel(place, target);
  if (target.matches(".lookup-tool")) chooseTool(row, target);
  if (target.matches(".remembered select")) suggestName(row.querySelector(".variable-name"), target.value.split(".").at(-1));
  announceChange(); // the note of unsaved changes was updated before all this
});

for (const name of ["change", "submit"]) {
  editor.addEventListener(name, () => {
    section.querySelectorAll(".lookup-name").forEach(followRename);
    update();
  });
}
section.addEventListener("faulted", ({ target, detail }) => {
  if (target.matches(".expression")) showFault(target, detail);
  update();
});
document.addEventListener("loaded", ({ target }) => {
  if (!target.matches("#known-fields, #result")) return;
  learnFields(target);
  update();
});
editor.addEventListener("input", update);
section.addEventListener("focusin", ({ target }) => {
  if (controlsOf(editor, "confirmation_template").includes(target)) lastConfirmation = target;
});

const { confirmation_template: confirmation } = editor.elements;
confirmation.setSelectionRange(confirmation.value.length, confirmation.value.length);
update();
