// Merges an editor's changes with what was saved elsewhere since the page was loaded. Each save first
// fetches the form as it is now, and sends that with the user's own changes. Where both have changed
// one thing, the user chooses.
import { applies } from "./dependent.js";
import { labelOf } from "./errors.js";
import { overwrite } from "./live.js";
import { Refusal, request } from "./requests.js";
import { setTitle } from "./title.js";
import { asServed } from "./unsaved.js";

const template = document.getElementById("conflict");
const bases = new WeakMap();

/** Each field with its values, and the words in which the form shows it. */
function snapshot(form) {
  const fields = new Map();
  for (const control of form.querySelectorAll("input[name]:not([name=csrf], [name=version]), select[name], textarea[name]")) {
    const isBox = control.matches("[type=checkbox], [type=radio]");
    // A member of a set is a field of its own, so that two people can each add one.
    const key = isBox || "member" in control.dataset ? `${control.name}=${control.value}` : control.name;
    const group = control.closest("[data-group]")?.dataset.group;
    if (!fields.has(key)) fields.set(key, { name: control.name, group, values: [] });
    const field = fields.get(key);
    if (control.type === "file") field.values.push(...control.files);
    else if (!isBox || control.checked) field.values.push(control.value);
    const part = control.closest("[data-when]");
    if (control.type !== "hidden" && (!part || applies(part))) {
      const label = [control.closest("[role=group]")?.ariaLabel, labelOf(control)].filter(Boolean).join(" · ");
      Object.assign(field, { label, text: shown(control, isBox) });
    }
  }
  const groups = new Map();
  for (const part of form.querySelectorAll("[data-group][data-label]")) {
    const shape = [part, ...part.querySelectorAll("[data-shape]")].map(({ dataset }) => dataset.shape).join();
    groups.set(part.dataset.group, { label: part.dataset.label, shape });
  }
  return { fields, groups };
}

function shown(control, isBox) {
  if (isBox) return control.checked ? template.dataset.on : template.dataset.off;
  if (control.matches("select")) return control.selectedOptions[0]?.text ?? "";
  if (control.matches("[type=password][placeholder]") && !control.value) return template.dataset.stored;
  const isSecret = control.matches("[type=password], .concealed") && control.value;
  return isSecret ? `••••${control.value.length > 12 ? control.value.slice(-4) : ""}` : control.value;
}

function differs(one, other, key) {
  const [a, b] = [one, other].map(({ fields }) => fields.get(key)?.values ?? []);
  return a.length !== b.length || a.some((value, index) => value !== b[index]);
}

const isReshaped = (one, other, group) => one.groups.get(group)?.shape !== other.groups.get(group)?.shape;

/**
 * Returns from which side each field comes, and the lists of fields about which the user must decide.
 * A `data-group` is decided whole. Its `data-shape` stands for what gives its fields their meaning
 * and is no field itself, such as a stored secret.
 */
function compare(base, theirs, mine) {
  const keys = [...new Set([mine, theirs, base].flatMap(({ fields }) => [...fields.keys()]))];
  const groupOf = (key) => [mine, theirs, base].map(({ fields }) => fields.get(key)?.group).find(Boolean);
  const [sides, conflicts, alone] = [new Map(), [], new Set()];
  for (const [id, unit] of Map.groupBy(keys, (key) => groupOf(key) ?? ` ${key}`)) {
    const group = groupOf(unit[0]);
    const isAsIn = (earlier) => !isReshaped(earlier, theirs, group) && !unit.some((key) => differs(earlier, theirs, key));
    // In a form that was not drawn anew, the difference may stem from the user's own last save.
    const isAlone = isAsIn(base) || (base.alone?.has(id) && base.stored && isAsIn(base.stored));
    const changed = unit.filter((key) => differs(base, mine, key) && differs(theirs, mine, key));
    for (const key of unit) sides.set(key, isAlone || changed.includes(key) ? mine : theirs);
    if (isAlone) alone.add(id);
    else if (changed.some((key) => isReshaped(base, theirs, group) || differs(base, theirs, key))) {
      conflicts.push({ unit, label: mine.groups.get(group)?.label });
    }
  }
  return { sides, conflicts, alone };
}

/** Resolves to the chosen side of each conflict, or to nothing if the user goes back to the form. */
async function choose(conflicts, theirs, mine) {
  const dialog = document.body.appendChild(template.content.firstElementChild.cloneNode(true));
  const blank = dialog.querySelector(".conflict");
  blank.replaceWith(...conflicts.map(({ unit, label }, index) => {
    const item = blank.cloneNode(true);
    const disputed = unit.filter((key) => differs(theirs, mine, key));
    const lines = (side) => disputed.map((key) => side.fields.get(key)).filter((field) => field?.label);
    item.querySelector("legend").textContent = label ?? [...lines(mine), ...lines(theirs)][0]?.label;
    for (const [name, side] of Object.entries({ theirs, mine })) {
      const texts = lines(side).filter(({ text }) => text).map((line) => (label && label !== line.label ? `${line.label}: ${line.text}` : line.text));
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
  const { fresh } = await currentPage(form, { waitForLogin: true });
  const theirs = snapshot(fresh);
  const { sides, conflicts, alone } = compare(bases.get(form), theirs, mine);
  const chosen = conflicts.length ? await choose(conflicts, theirs, mine) : [];
  if (!chosen) return;
  conflicts.forEach(({ unit }, index) => unit.forEach((key) => sides.set(key, chosen[index])));
  const entries = [...sides].flatMap(([key, { fields }]) => fields.get(key)?.values.map((value) => [fields.get(key).name, value]) ?? []);
  entries.push(["version", fresh.elements.version.value]);
  return { entries, saved: () => bases.set(form, { ...mine, alone }) };
}

/** Shows what is stored, which the server may have tidied or another person added to. Typing goes first. */
export async function redraw(form, isUntouched) {
  const { page, fresh } = await currentPage(form);
  setTitle(page.title);
  document.querySelector("h1").textContent = page.querySelector("h1").textContent;
  if (!isUntouched()) {
    bases.get(form).stored = snapshot(fresh);
    return false;
  }
  overwrite(form, fresh);
  bases.set(form, snapshot(form));
  return true;
}

for (const form of document.querySelectorAll("form[data-editor]")) bases.set(form, snapshot(asServed(form)));
