// Editors, whose subject may have been saved elsewhere since the page was loaded. Each save first
// fetches the form as it is now, and sends that with the user's own changes. Where both have changed
// one thing, the user chooses.
import { applies } from "./dependent.js";
import { labelOf } from "./errors.js";
import { overwrite } from "./live.js";
import { Refusal, request } from "./requests.js";
import { asServed } from "./unsaved.js";

const template = document.getElementById("conflict");
const bases = new WeakMap();

/** Each field with its values, and the words in which the form shows it. A checkbox is a field of its own. */
function snapshot(form) {
  const fields = new Map();
  for (const control of form.querySelectorAll("input[name], select[name], textarea[name]")) {
    const isBox = control.matches("[type=checkbox], [type=radio]");
    const key = isBox ? `${control.name}=${control.value}` : control.name;
    const group = control.closest("[data-group]")?.dataset.group;
    if (!fields.has(key)) fields.set(key, { name: control.name, group, values: [], lines: [] });
    const field = fields.get(key);
    if (control.type === "file") field.values.push(...control.files);
    else if (!isBox || control.checked) field.values.push(control.value);
    const part = control.closest("[data-when]");
    if (control.type !== "hidden" && (!part || applies(part))) field.lines.push({ label: labelOf(control), text: shown(control, isBox) });
  }
  const groups = new Map([...form.querySelectorAll("[data-group][data-label]")].map(({ dataset }) => [dataset.group, { ...dataset }]));
  return { fields, groups };
}

function shown(control, isBox) {
  if (isBox) return control.checked ? template.dataset.on : template.dataset.off;
  if (control.matches("select")) return control.selectedOptions[0]?.text ?? "";
  const isSecret = control.matches("[type=password], .concealed") && control.value;
  return isSecret ? `••••${control.value.length > 12 ? control.value.slice(-4) : ""}` : control.value;
}

function differs(one, other, key) {
  const [a, b] = [one, other].map(({ fields }) => fields.get(key)?.values ?? []);
  return a.length !== b.length || a.some((value, index) => value !== b[index]);
}

/**
 * Returns from which side each field comes, and the lists of fields about which the user must decide.
 * A `data-group` is decided whole, also if the other side changed its `data-shape`: its fields may
 * then belong to other rows than they did.
 */
function compare(base, theirs, mine) {
  const keys = [...new Set([mine, theirs, base].flatMap(({ fields }) => [...fields.keys()]))];
  const groupOf = (key) => [mine, theirs, base].map(({ fields }) => fields.get(key)?.group).find(Boolean);
  const sides = new Map();
  const conflicts = [];
  for (const unit of Map.groupBy(keys, (key) => groupOf(key) ?? ` ${key}`).values()) {
    const group = groupOf(unit[0]);
    const changed = unit.filter((key) => differs(base, mine, key) && differs(theirs, mine, key));
    const reshaped = group && (base.groups.get(group)?.shape !== theirs.groups.get(group)?.shape
      || unit.some((key) => base.fields.has(key) !== theirs.fields.has(key)));
    for (const key of unit) sides.set(key, changed.includes(key) ? mine : theirs);
    if (changed.some((key) => reshaped || differs(base, theirs, key))) conflicts.push({ unit, label: mine.groups.get(group)?.label });
  }
  return { sides, conflicts };
}

/** Resolves to the chosen side of each conflict, or to nothing if the user goes back to the form. */
async function choose(conflicts, theirs, mine) {
  const dialog = document.body.appendChild(template.content.firstElementChild.cloneNode(true));
  const blank = dialog.querySelector(".conflict");
  blank.replaceWith(...conflicts.map(({ unit, label }, index) => {
    const item = blank.cloneNode(true);
    const lines = (side) => unit.flatMap((key) => side.fields.get(key)?.lines ?? []);
    item.querySelector("legend").textContent = label ?? [...lines(mine), ...lines(theirs)][0]?.label;
    for (const [name, side] of Object.entries({ theirs, mine })) {
      const texts = lines(side).filter(({ text }) => text).map((line) => (label ? `${line.label}: ${line.text}` : line.text));
      item.querySelector(`[value=${name}]`).name = index;
      item.querySelector(`pre.${name}`).textContent = texts.join("\n") || template.dataset.empty;
    }
    return item;
  }));
  dialog.showModal();
  await new Promise((closed) => dialog.addEventListener("close", closed, { once: true }));
  dialog.remove();
  if (dialog.returnValue !== "save") return;
  return [...dialog.querySelectorAll(":checked")].map(({ value }) => ({ theirs, mine })[value]);
}

async function currentPage(form, options) {
  const html = await (await request(location.pathname, undefined, options)).text();
  const page = new DOMParser().parseFromString(html, "text/html");
  const selector = `form[data-editor][action="${CSS.escape(form.getAttribute("action"))}"]`;
  const fresh = page.querySelector(selector);
  if (!fresh) throw new Refusal({ detail: template.dataset.vanished });
  return { page, fresh };
}

/** Resolves to what is to be sent and a step for after the save, or to nothing if the user went back. */
export async function merge(form) {
  const mine = snapshot(form);
  const theirs = snapshot((await currentPage(form, { waitForLogin: true })).fresh);
  for (const { fields } of [mine, bases.get(form)]) for (const own of ["csrf", "version"]) fields.delete(own);
  const { sides, conflicts } = compare(bases.get(form), theirs, mine);
  const chosen = conflicts.length ? await choose(conflicts, theirs, mine) : [];
  if (!chosen) return;
  conflicts.forEach(({ unit }, index) => unit.forEach((key) => sides.set(key, chosen[index])));
  const entries = [...sides].flatMap(([key, { fields }]) => fields.get(key)?.values.map((value) => [fields.get(key).name, value]) ?? []);
  return { entries, saved: () => bases.set(form, mine) };
}

/** Shows what is stored, which the server may have tidied or another person added to. Typing goes first. */
export async function redraw(form, isUntouched) {
  const { page, fresh } = await currentPage(form);
  document.title = page.title;
  document.querySelector("h1").textContent = page.querySelector("h1").textContent;
  if (!isUntouched()) return false;
  overwrite(form, fresh);
  bases.set(form, snapshot(form));
  return true;
}

for (const form of document.querySelectorAll("form[data-editor]")) bases.set(form, snapshot(asServed(form)));
