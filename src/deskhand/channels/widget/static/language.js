// The frame's language: the conversation's, or else the one that the website or the browser asks for.
import { orient } from "./bidi.js";
import { part } from "./dom.js";
import { call, passes } from "./server.js";

const RETRY_MS = 5000;
const codeIn = (tag) => tag?.match(/^[a-z]{2,3}(?![a-z])/i)?.[0] ?? "";
const wordings = new WeakMap();
let texts = JSON.parse(document.body.dataset.texts);
let ofWebsite = codeIn(new URLSearchParams(location.search).get("language"));
let ofConversation = "";
let wanted = query();

function query() {
  return String(new URLSearchParams(ofConversation ? { conversation: ofConversation } : { language: ofWebsite }));
}

export const websitesLanguage = () => ofWebsite;

/** The language with the browser's region, so that a visitor in London gets British dates. */
export function locale() {
  const language = document.documentElement.lang;
  return navigator.languages.find((tag) => new RegExp(`^${language}(-[A-Z]{2})?$`).test(tag)) ?? language;
}

export function say(key, values = {}) {
  return texts[key]?.replace(/\{(\w+)\}/g, (_, name) => values[name]) ?? "";
}

/** Gives an element the properties that `words` returns, now and after each change of language. */
export function worded(element, words) {
  wordings.set(element, words);
  element.dataset.worded = "";
  reword(element);
  return element;
}

export const withText = (element, key, values) => worded(element, () => ({ textContent: say(key, values) }));
export const withLabel = (element, key, values) => worded(element, () => ({ ariaLabel: say(key, values) }));

// A screen reader would read an unchanged text out again.
function reword(element) {
  for (const [name, value] of Object.entries(wordings.get(element)())) {
    if (element[name] !== value) element[name] = value;
  }
}

export function setWebsitesLanguage(tag) {
  ofWebsite = codeIn(tag);
  return load();
}

export function setConversationsLanguage(code) {
  ofConversation = code ?? "";
  return load();
}

async function load() {
  if (wanted === query()) return;
  const asked = (wanted = query());
  if (ofConversation === document.documentElement.lang) return;
  try {
    const wording = await (await call(`texts?${asked}`)).json();
    if (asked === wanted) apply(wording);
  } catch (error) {
    if (asked !== wanted || !passes(error)) return;
    wanted = null;
    setTimeout(load, RETRY_MS);
  }
}

function apply(wording) {
  texts = wording.texts;
  document.documentElement.lang = wording.language;
  part("greeting").hidden = !wording.greeting;
  part("greeting").lastElementChild.innerHTML = wording.greeting; // the server's rendering
  orient(part("greeting").lastElementChild);
  document.querySelectorAll("[data-worded]").forEach(reword);
  dispatchEvent(new Event("reworded"));
}

for (const each of document.querySelectorAll("[data-text]")) withText(each, each.dataset.text);
for (const each of document.querySelectorAll("[data-label]")) withLabel(each, each.dataset.label);
worded(part("text"), () => ({ ariaLabel: say("message"), placeholder: say("message") }));
orient(part("greeting").lastElementChild);
