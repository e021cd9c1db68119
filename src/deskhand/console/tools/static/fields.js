// Knows the fields that an expression can read: those that the server lists with each preview, and
// those of the latest test's responses. A field is { path, type, sample }.
const editor = document.getElementById("editor");
const words = document.getElementById("builder").dataset;
// The fields of each tool's response, by its slug. That of the tool in the editor is empty.
const responses = { previewed: {}, tested: {} };
let general = [];

/** Takes in the fields that a part of the page has brought from the server. */
export function learnFields(part) {
  const { fields, responses: found } = JSON.parse(part.querySelector("[data-fields]").dataset.fields);
  if (fields) [general, responses.previewed] = [fields, found];
  else Object.assign(responses.tested, found);
}

const under = (prefix, fields) => fields.map((field) => ({ ...field, path: prefix + field.path }));
const startingWith = (...roots) => general.filter(({ path }) => roots.includes(path.match(/^\w+/)[0]));

function responseGroup(label, slug, prefix, own = []) {
  const fields = responses.tested[slug] ?? responses.previewed[slug];
  return { label, fields: [...under(prefix, fields ?? []), ...own], isUntested: !fields };
}

function lookupGroup(row) {
  const name = row.querySelector(".lookup-name").value.trim();
  const slug = row.querySelector(".lookup-tool").value;
  if (!name || !slug) return [];
  if (!row.querySelector(".each textarea").value.trim()) return responseGroup(name, slug, name);
  return responseGroup(name, slug, `${name}[0]`, [{ path: name, type: "list" }]);
}

/** What `item` is in a lookup that is made for each item of a list. */
function itemGroup(row, groups) {
  const list = row.querySelector(".each textarea").value.trim();
  const parts = groups.flatMap(({ fields }) => fields).filter(({ path }) => path.startsWith(`${list}[0]`));
  const fields = parts.map((field) => ({ ...field, path: `item${field.path.slice(`${list}[0]`.length)}` }));
  return list ? [{ label: "item", fields: fields.length ? fields : [{ path: "item", type: "" }] }] : [];
}

/** Returns the groups of fields that a control may name, by its `data-sees`. */
export function groupsFor(control) {
  const { sees } = control.dataset;
  const rows = [...editor.querySelectorAll("[data-group=lookups] .rule-row")];
  const row = rows.find((each) => each.contains(control));
  const isRead = editor.elements.http_method.value === "GET" || editor.elements.read_only.checked;
  const response = responseGroup(words.response, "", "response", [{ path: "status", type: "number", sample: "200" }]);
  const groups = [
    ...(sees === "result" || (sees === "rule" && isRead) ? [response] : []),
    { label: words.arguments, fields: startingWith("arguments") },
    ...rows.slice(0, row && rows.indexOf(row)).flatMap(lookupGroup),
    { label: words.vars, fields: startingWith("vars"), open: ["vars.", words.otherVariable] },
    { label: words.contact, fields: startingWith("contact", "channel", "now"), open: ["contact.attributes.", words.otherAttribute] },
  ];
  return sees === "argument" ? [...itemGroup(row, groups), ...groups] : groups;
}

const isInOneList = ({ path }) => path.split("[0]").length === 2;
const forEachItem = (field) => ({ ...field, path: field.path.replace("[0]", "[*]") });
const sizeOf = ({ path }) => ({ path: `size(${path})`, type: "number" });

/** How a field is offered for each purpose: not at all, or in one or more ways. */
export const OFFERS = {
  value: (field) => [field],
  list: (field) => (field.type === "list" ? [field] : []),
  compared(field) {
    if (field.type === "list") return field.path.includes("[0]") ? [] : [sizeOf(field)];
    return [isInOneList(field) ? forEachItem(field) : field];
  },
  single: (field) => (field.type === "list" ? [sizeOf(field)] : [field]),
  several(field) {
    if (field.type === "list") return [field];
    return isInOneList(field) && !field.path.endsWith("[0]") ? [forEachItem(field)] : [];
  },
  printed(field) {
    if (field.type === "list") return [];
    return [isInOneList(field) && /\[0\](\.\w+)*$/.test(field.path) ? forEachItem(field) : field];
  },
};

/** Returns the Liquid that prints a field, and all items for one with [*]. */
export function liquidFor(path) {
  const [list, rest] = path.split("[*]");
  if (rest === undefined) return `{{ ${path} }}`;
  const maps = rest.split(".").filter(Boolean).map((name) => `map: "${name}"`);
  return `{{ ${[list, ...maps, 'join: ", "'].join(" | ")} }}`;
}

const filled = new WeakMap();

/** Fills a select with fields. What is `chosen` stays among them, even if no sample has it. */
export function fillSelect(select, groups, offer, { chosen = select.value, blank = words.choose, canName = true } = {}) {
  const lists = groups.map(({ label, fields, open, isUntested }) => {
    const paths = fields.flatMap(offer).map(({ path }) => [path, path]);
    return { label, options: [...(isUntested ? [[null, words.untested]] : []), ...paths, ...(open && canName ? [open] : [])] };
  }).filter(({ options }) => options.length);
  const isOffered = !chosen || lists.some(({ options }) => options.some(([value]) => value === chosen));
  const content = JSON.stringify([lists, blank, isOffered || chosen]);
  // Filling it anew would close it under the user's hand.
  if (filled.get(select) !== content) {
    filled.set(select, content);
    select.replaceChildren(new Option(blank, ""), ...(isOffered ? [] : [new Option(chosen, chosen)]), ...lists.map(({ label, options }) => {
      const group = Object.assign(document.createElement("optgroup"), { label });
      group.append(...options.map(([value, text]) => Object.assign(new Option(text, value ?? "-"), { disabled: !value })));
      return group;
    }));
  }
  if (select.value !== chosen) select.value = chosen;
}
