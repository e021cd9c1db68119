// Puts choices in the place of an expression's CEL. They have no names, and are never sent: each
// change writes the CEL anew, and CEL that nobody changes stays as it was saved.
import { toast } from "../shell/toast.js";
import { comparisonsFor, fromCel, isNumber, isPath, itemsOf, takesField, takesList, toCel, valueKind } from "./conditions.js";
import { OFFERS, fillSelect, groupsFor } from "./fields.js";

const template = document.getElementById("builder");
const words = template.dataset;
const builders = new WeakMap();

/** A select of fields, with an input for the name of a variable or attribute that it lacks. */
class FieldPicker {
  constructor(select, input, path) {
    Object.assign(this, { select, input });
    fillSelect(select, [], OFFERS.value, { chosen: path });
  }

  /** Undefined while the name is not typed yet. */
  get path() {
    const [choice, name] = [this.select.value, this.input.value.trim()];
    if (!choice.endsWith(".")) return choice;
    if (/^[A-Za-z_]\w*$/.test(name)) return choice + name;
    if (choice !== "vars." && /^[\w-]+$/.test(name)) return `${choice.slice(0, -1)}["${name}"]`;
  }

  update(groups, offer, options) {
    fillSelect(this.select, groups, offer, options);
    this.input.hidden = this.select.hidden || !this.select.value.endsWith(".");
    this.input.setCustomValidity(this.input.hidden || this.path ? "" : words.badName);
  }
}

/** Chooses one field. */
class ValueBuilder {
  static read = (source) => (!source || isPath(source) ? source : undefined);

  constructor(place, controls, path) {
    this.place = place;
    this.picker = new FieldPicker(controls(".field-choice"), controls(".field-name"), path);
    this.picker.select.ariaLabel = place.querySelector("textarea").ariaLabel;
    this.controls = [this.picker.select, this.picker.input];
  }

  update() {
    this.picker.update(groupsFor(this.place), OFFERS[this.place.dataset.builds]);
  }

  get cel() {
    return this.picker.path ?? "";
  }
}

/** Chooses a field, a comparison, and a value or another field. */
class ConditionBuilder {
  static read = (source) => (source ? fromCel(source) : { field: "", comparison: "is", other: "", value: "", types: new Map() });

  constructor(place, controls, condition) {
    Object.assign(this, { place, implied: condition.types, comparison: controls(".comparison"), value: controls(".value") });
    this.field = new FieldPicker(controls(".field-choice"), controls(".field-name"), condition.field);
    this.other = new FieldPicker(controls(".other-choice"), controls(".other-name"), condition.other);
    this.controls = [this.field.select, this.field.input, this.comparison, this.other.select, this.other.input, this.value];
    this.comparison.value = condition.comparison;
    this.value.value = condition.value;
  }

  sampled(path) {
    const first = path?.replace("[*]", "[0]");
    return this.groups.flatMap(({ fields }) => fields).find((field) => field.path === first) ?? {};
  }

  /** A sample knows best, except that a text may hold a date or an amount. */
  typeOf = (path) => {
    const [sampled, implied] = [this.sampled(path).type, this.implied.get(path)];
    if (path?.startsWith("size(")) return "number";
    return (sampled === "string" && ["date", "amount"].includes(implied) ? implied : sampled) || implied || "";
  };

  /** `changed` is the control that the user has just changed. Without one, no choice is altered. */
  update(changed) {
    const { field, comparison, other, value } = this;
    this.isTouched ||= Boolean(changed);
    this.groups = groupsFor(this.place);
    field.update(this.groups, OFFERS.compared);
    const [type, { sample }] = [this.typeOf(field.path), this.sampled(field.path)];
    const fitting = comparisonsFor(field.path ?? "vars.name", type, Boolean(sample));
    if (changed === field.select && !fitting.includes(comparison.value)) comparison.value = fitting[0];
    for (const option of comparison.options) option.hidden = option.disabled = !fitting.includes(option.value) && !option.selected;
    comparison.hidden = !field.select.value;

    const isList = takesList(comparison.value);
    other.select.hidden = comparison.hidden || !takesField(comparison.value);
    if (changed && (other.select.hidden || isList !== this.isList)) other.select.value = "";
    this.isList = isList;
    other.update(this.groups, isList ? OFFERS.several : OFFERS.single, { blank: words.typed });

    const kind = valueKind(comparison.value, type);
    value.hidden = comparison.hidden || !kind || Boolean(other.select.value);
    // Only while that loses nothing, since a number's input drops any other text.
    const wanted = isList ? "text" : { number: "number", count: "number", date: "date" }[kind] ?? "text";
    if (changed || wanted !== "number" || !value.value || isNumber(value.value)) value.type = wanted;
    value.required = !value.hidden;
    value.placeholder = kind === "count" ? "" : isList ? `${sample || "a"}, …` : sample ?? "";
    value.setCustomValidity((this.isTouched && !value.hidden && this.faultIn(kind, isList)) || "");
  }

  faultIn(kind, isList) {
    const text = this.value.value.trim();
    if (kind === "count" && text && !/^\d{1,9}$/.test(text)) return words.notACount;
    if (kind === "number" && !itemsOf(text).every(isNumber)) return words.notANumber;
    if (this.value.value && !(isList ? itemsOf(text) : text).length) return document.body.dataset.required;
  }

  /** Empty while something is missing. The controls then keep the form from being sent. */
  get cel() {
    const condition = { field: this.field.path, comparison: this.comparison.value, other: this.other.path, value: this.value.value.trim() };
    const isComplete = condition.field && this.controls.every(({ validity }) => validity.valid);
    return isComplete ? toCel(condition, this.typeOf) : "";
  }
}

/** Shows choices for an expression if its CEL is simple enough, and says whether it was. */
function showChoices(place) {
  const source = place.querySelector("textarea").value;
  const Builder = place.dataset.builds === "condition" ? ConditionBuilder : ValueBuilder;
  const state = Builder.read(source.trim());
  if (state === undefined) return showCel(place);
  const controls = template.content.cloneNode(true);
  const builder = new Builder(place, (selector) => controls.querySelector(selector), state);
  place.querySelector(".builder").replaceChildren(...builder.controls);
  builders.set(place, { builder, source });
  builder.update();
  return true;
}

function showCel(place) {
  place.querySelector(".builder").replaceChildren();
  builders.set(place, { source: place.querySelector("textarea").value });
  return false;
}

const focusOn = (place) => place.querySelector(builders.get(place).builder ? "select" : "textarea").focus();

/** Brings each expression's choices up to date with its CEL, and with the fields that are known. */
export function updateBuilders(root) {
  for (const place of root.querySelectorAll(".expression")) {
    const { builder, source } = builders.get(place) ?? {};
    if (source !== place.querySelector("textarea").value) showChoices(place);
    else builder?.update();
    place.querySelector("[data-toggle-cel]")?.setAttribute("aria-pressed", !builders.get(place).builder);
  }
}

/** Writes the CEL after the user has changed a control of an expression. */
export function writeCel(place, changed) {
  const [state, textarea] = [builders.get(place), place.querySelector("textarea")];
  if (state?.builder && changed !== textarea) {
    state.builder.update(changed);
    textarea.value = state.builder.cel;
  }
  if (state) state.source = textarea.value;
}

export function toggleCel(place) {
  if (builders.get(place).builder) showCel(place);
  else if (!showChoices(place)) toast(words.onlyCel);
  focusOn(place);
}

/** The server's errors name a line and a column of the CEL, so that is shown, with the caret there. */
export function showFault(place, message) {
  const textarea = place.querySelector("textarea");
  const [, line, column] = message.match(/(\d+), \p{L}+ (\d+)/u) ?? [];
  if (line) {
    showCel(place);
    const at = textarea.value.split("\n").slice(0, line - 1).join("\n").length + (line > 1) + (column - 1);
    textarea.setSelectionRange(at, at);
  }
  focusOn(place);
}
