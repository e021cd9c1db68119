// Writes a condition that was built by choosing as CEL, and reads one of that form back.
//
// A condition is { field, comparison, other, value }. It compares `field` with the field `other`, or
// else with the typed `value`. A path with [*] stands for each item of a list.
// A field's type is one of `FieldType` in tools/editor/rule_fields.py.
const STRING = String.raw`"(?:[^"\\]|\\.)*"|'[^'\\]*'`;
const NUMBER = String.raw`-?(?:\d+(?:\.\d+)?|\.\d+)(?:[eE][-+]?\d+)?`;
const STEPS = String.raw`(?:\.[A-Za-z_]\w*|\[\d+\]|\[(?:${STRING})\])*`;
const PATH = String.raw`(?!(?:true|false|null)\b)[A-Za-z_]\w*${STEPS}`;
const TERM = String.raw`(?:double|timestamp|string|size)\(${PATH}\)|${PATH}`;
const EACH = "[*]";
const TYPE_BY_CAST = { double: "amount", timestamp: "date", string: "" };

const OPERATORS = { is: "==", is_not: "!=", at_most: "<=", below: "<", at_least: ">=", above: ">", before: "<", from: ">=", after: ">" };
const OF_ANY = ["is", "is_not", "one_of", "none_of"];
const OF_NUMBERS = ["at_most", "below", "at_least", "above"];
const OF_MOMENTS = ["before", "from", "after"];
const OF_SPANS = ["days_ago", "hours_ahead"];
const OF_TRUTH = ["true", "false"];

const whole = (pattern, text) => new RegExp(`^(?:${pattern})$`).exec(text);
const cast = (name, term) => `${name}(${term})`;

export const isPath = (text) => Boolean(whole(PATH, text));
export const isNumber = (text) => Boolean(whole(NUMBER, text));
const isNamedField = (path) => /\.\w+$/.test(path); // the only kind that has() takes
const isEach = (path) => path.includes(EACH);
export const takesList = (comparison) => ["one_of", "none_of"].includes(comparison);
export const takesField = (comparison) => comparison in OPERATORS || takesList(comparison);
export const itemsOf = (text) => text.split(",").map((item) => item.trim()).filter(Boolean);

export const comparisonsFor = (path, type, hasSample) => [...comparisonsOf(type, hasSample), ...(isNamedField(path) ? ["known"] : [])];

/** Text of which no sample is known may hold anything, such as a date. */
function comparisonsOf(type, hasSample) {
  if (type === "bool") return OF_TRUTH;
  if (type === "date") return [...OF_MOMENTS, ...OF_SPANS, "is", "is_not"];
  if (["number", "amount", "digits"].includes(type)) return [...OF_ANY, ...OF_NUMBERS];
  if (type === "string" && hasSample) return OF_ANY;
  return [...OF_ANY, ...OF_NUMBERS, ...OF_MOMENTS, ...OF_SPANS, ...(type ? [] : OF_TRUTH)];
}

/** What must be typed as the value: "number", "count", "date", "text", or nothing. */
export function valueKind(comparison, type) {
  if (OF_TRUTH.includes(comparison) || comparison === "known") return;
  if (OF_SPANS.includes(comparison)) return "count";
  if (OF_MOMENTS.includes(comparison)) return "date";
  return OF_NUMBERS.includes(comparison) || ["number", "amount"].includes(type) ? "number" : "text";
}

/** `typeOf` gives a path's type. */
export function toCel(condition, typeOf) {
  const [list, rest] = splitAtEach(condition.field);
  const test = comparisonToCel(isEach(condition.field) ? `item${rest}` : condition.field, condition, typeOf);
  return isEach(condition.field) ? `${list}.all(item, ${test})` : test;
}

function splitAtEach(path) {
  const at = path.indexOf(EACH);
  return [path.slice(0, at), path.slice(at + EACH.length)];
}

function comparisonToCel(term, { field, comparison, other, value }, typeOf) {
  const [type, operator] = [typeOf(field), OPERATORS[comparison]];
  const moment = (text) => (text === "now" ? text : cast("timestamp", text));
  const number = (text, its) => (its === "number" ? text : cast("double", text));
  if (OF_TRUTH.includes(comparison)) return `${term} == ${comparison}`;
  if (comparison === "known") return cast("has", term);
  if (comparison === "days_ago") return `now - ${moment(term)} <= duration("${value}d")`;
  if (comparison === "hours_ahead") return `${moment(term)} - now >= duration("${value}h")`;
  if (OF_MOMENTS.includes(comparison)) return `${moment(term)} ${operator} ${moment(other || JSON.stringify(value))}`;
  if (OF_NUMBERS.includes(comparison)) return `${number(term, type)} ${operator} ${other ? number(other, typeOf(other)) : value}`;
  if (!takesList(comparison)) {
    const sides = other ? alike(term, type, other, typeOf(other)) : withLiterals(term, type, [value]);
    return sides.join(` ${operator} `);
  }
  const [left, right] = other ? withList(term, type, other, typeOf) : withLiterals(term, type, itemsOf(value));
  const test = `${left} in ${other ? right : `[${right}]`}`;
  return comparison === "none_of" ? `!(${test})` : test;
}

/** Returns both sides in one type, since the server refuses to compare 100 with "100". */
function alike(left, leftType, right, rightType) {
  const types = [leftType, rightType];
  const asNumbers = types.includes("amount") && types.every((type) => ["number", "amount", "digits"].includes(type));
  const asTexts = types.includes("number") && types.every(Boolean) && leftType !== rightType;
  return [left, right].map((term, index) => {
    if (asNumbers) return types[index] === "number" ? term : cast("double", term);
    return asTexts && types[index] === "number" ? cast("string", term) : term;
  });
}

function withLiterals(term, type, values) {
  const areNumbers = values.every(isNumber);
  if (type === "number") return [term, values.join(", ")];
  if (type === "amount" || (!type && areNumbers && values.some((value) => value.includes(".")))) return [cast("double", term), values.join(", ")];
  // Of a field without a sample, nobody knows whether it holds 7 or "7". As text, it is "7" either way.
  const isUnclear = !type && values.some((value) => isNumber(value) || OF_TRUTH.includes(value));
  return [isUnclear ? cast("string", term) : term, values.map((value) => JSON.stringify(value)).join(", ")];
}

function withList(term, type, other, typeOf) {
  const [list, rest] = splitAtEach(other);
  const itemType = typeOf(isEach(other) ? other : `${other}[0]`);
  const differs = type && itemType && (type === "number") !== (itemType === "number");
  return [differs ? cast(type === "number" ? "string" : "double", term) : term, isEach(other) ? `${list}.map(item, item${rest})` : other];
}

/** Returns the condition, and the `types` that its CEL implies by path. Returns nothing for any other form. */
export function fromCel(source) {
  const [, list, name, test] = whole(String.raw`(${PATH})\.all\((\w+), *(.+)\)`, source.trim()) ?? [];
  const found = readComparison(test ?? source.trim());
  if (!found) return;
  const { left, comparison, right = {} } = found;
  if (list) {
    const rest = whole(`${name}(${STEPS})`, left.path)?.[1];
    if (rest === undefined || new RegExp(String.raw`^(size\()?${name}\b`).test(right.path ?? "")) return;
    left.path = list + EACH + rest;
  }
  const types = new Map([left, right].filter(({ path }) => path).map(({ path, type }) => [path, type ?? ""]));
  return { field: left.path, comparison, other: right.path ?? "", value: right.value ?? "", types };
}

function readComparison(text) {
  let found;
  if ((found = whole(`(!?)(${PATH})`, text))) return { left: { path: found[2], type: "bool" }, comparison: found[1] ? "false" : "true" };
  if ((found = whole(`(${PATH}) *== *(true|false)`, text))) return { left: { path: found[1], type: "bool" }, comparison: found[2] };
  if ((found = whole(String.raw`has\((${PATH})\)`, text))) return { left: { path: found[1] }, comparison: "known" };
  const span = (comparison) => ({ left: { path: found[1], type: "date" }, comparison, right: { value: found[2] } });
  if ((found = whole(String.raw`now - timestamp\((${PATH})\) <= duration\("(\d+)d"\)`, text))) return span("days_ago");
  if ((found = whole(String.raw`timestamp\((${PATH})\) - now >= duration\("(\d+)h"\)`, text))) return span("hours_ahead");
  if ((found = whole(String.raw`!\((${TERM}) +in +(.+)\)`, text))) return readMembership(readTerm(found[1]), "none_of", found[2]);
  if ((found = whole(`(${TERM}) +in +(.+)`, text))) return readMembership(readTerm(found[1]), "one_of", found[2]);
  if ((found = whole(`(${TERM}) *(==|!=|<=|>=|<|>) *(.+)`, text))) return readRelation(readTerm(found[1]), found[2], found[3]);
}

/** `type` stays undefined where the CEL does not tell it. */
function readTerm(text) {
  const [, name, path] = whole(String.raw`(\w+)\((.*)\)`, text) ?? [];
  if (name === "size") return { path: text, type: "number" };
  return name ? { path, type: TYPE_BY_CAST[name] } : { path: text, type: text === "now" ? "date" : undefined };
}

/** Only a literal that a one-line field can hold unchanged. */
function readLiteral(text) {
  if (isNumber(text)) return { value: text, type: "number" };
  if (!whole(STRING, text)) return;
  try {
    const value = text.startsWith("'") ? text.slice(1, -1) : JSON.parse(text);
    if (value && value === value.trim() && !/\p{Cc}/u.test(value)) return { value, type: "string" };
  } catch {
    // It has an escape that only CEL knows.
  }
}

function readRelation(left, operator, text) {
  const day = whole(String.raw`timestamp\(["'](\d{4}-\d\d-\d\d)["']\)`, text);
  const right = day ? { value: day[1], type: "date" } : whole(TERM, text) ? readTerm(text) : readLiteral(text);
  if (!right) return;
  const isOfMoments = [left.type, right.type].includes("date");
  const family = isOfMoments ? OF_MOMENTS : OF_ANY.some((name) => OPERATORS[name] === operator) ? OF_ANY : OF_NUMBERS;
  const comparison = family.find((name) => OPERATORS[name] === operator);
  if (!comparison || (family !== OF_ANY && right.type === "string")) return;
  if (isOfMoments && (left.type !== "date" || right.type !== "date")) return;
  if (family === OF_NUMBERS) [left, right].forEach((side) => (side.type ??= "number"));
  if (!right.path) left.type ??= right.type;
  return { left, comparison, right };
}

function readMembership(left, comparison, text) {
  if (left.type === "date") return;
  if (isPath(text)) return { left, comparison, right: { path: text, type: "list" } };
  const mapped = whole(String.raw`(${PATH})\.map\((\w+), *\2(${STEPS})\)`, text);
  if (mapped) return { left, comparison, right: { path: mapped[1] + EACH + mapped[3] } };
  const literal = `${STRING}|${NUMBER}`;
  if (!whole(String.raw`\[ *(?:${literal})(?: *, *(?:${literal}))* *\]`, text)) return;
  const items = text.match(new RegExp(literal, "g")).map(readLiteral);
  if (!items.every((item) => item && item.type === items[0].type && !item.value.includes(","))) return;
  left.type ??= items[0].type;
  return { left, comparison, right: { value: items.map(({ value }) => value).join(", ") } };
}
