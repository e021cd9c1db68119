// Lays out right-to-left text. A browser goes by the first letter, which is wrong for "iPhone 15 שלך נשלח".
import { make } from "./dom.js";

const RIGHT_TO_LEFT = /[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]/;
const ADDRESS = /https?:\/\/[!-~]*[\w/=]|(?<![\w.+-])[\w.+-]{1,64}@[\w.-]*\w/g;
// The groups of a phone number or a date would be drawn in reverse order.
const GROUPED_NUMBER = /(?<![\w+-])(?:\+\d+(?:[ ()-]{1,2}\d+)*|\d+(?:-\d+){2,}|\d{3,}(?:[ -]\d{3,})+)(?!\w)/;
const QUOTATION = /[“„«"][^“”„«»"\n]*[”“»"]/g;
const LEFT_TO_RIGHT_RUN = new RegExp(`(${ADDRESS.source}|${GROUPED_NUMBER.source})`);

/** Right-to-left if the first word is, or half of all words. A text without words has no direction. */
export function direction(text) {
  const words = text.replace(ADDRESS, "").match(/\p{L}[\p{L}\p{M}]*/gu);
  if (!words) return "";
  const rightToLeft = words.filter((word) => RIGHT_TO_LEFT.test(word)).length;
  return RIGHT_TO_LEFT.test(words[0]) || 2 * rightToLeft >= words.length ? "rtl" : "ltr";
}

/** A name that keeps its own direction within a sentence. */
export const isolated = (name) => (RIGHT_TO_LEFT.test(name) ? `\u2068${name}\u2069` : name);

/** Gives a message, and each of its paragraphs and lines, its own direction. In the server's
 * `labelled` lines, as in "Name: דנה", the label decides. */
export function orient(body, { labelled = false } = {}) {
  body.removeAttribute("dir");
  if (!RIGHT_TO_LEFT.test(body.textContent)) return body;
  const plain = body.matches(".plain") ? body : body.querySelector(".plain");
  if (plain) splitLines(plain, labelled);
  for (const block of [body, ...body.querySelectorAll(".line, .card, .prose > :not(pre)")]) {
    block.removeAttribute("dir");
    const found = direction(ownText(block));
    if (found) block.dir = found;
  }
  isolateRuns(body);
  return body;
}

/** A block's text without the values and quotations in it, which have a direction of their own. */
function ownText(block) {
  const copy = block.cloneNode(true);
  for (const value of copy.querySelectorAll("bdi")) value.remove();
  const unquoted = copy.textContent.replace(QUOTATION, "");
  return direction(unquoted) ? unquoted : block.textContent;
}

function splitLines(parent, labelled) {
  const nodes = [...parent.childNodes];
  parent.replaceChildren();
  let line;
  const add = (node) => (line ??= parent.appendChild(make("span", { className: "line" }))).append(node);
  for (const node of nodes) {
    if (node.matches?.(".card")) {
      parent.append(node);
      line = null;
    } else if (node.nodeType !== Node.TEXT_NODE) add(node);
    else {
      for (const piece of node.data.split(/(?<=\n)/)) {
        const [, label, value, end] = (labelled && piece.match(/^(.+?: )(.+)(\n?)$/)) || [];
        (label ? [label, make("bdi", {}, value), end] : [piece]).forEach((each) => add(each));
        if (piece.endsWith("\n")) line = null;
      }
    }
  }
}

function isolateRuns(body) {
  const walker = document.createTreeWalker(body, NodeFilter.SHOW_TEXT);
  const nodes = [];
  while (walker.nextNode()) nodes.push(walker.currentNode);
  for (const node of nodes) {
    const pieces = node.data.split(LEFT_TO_RIGHT_RUN);
    if (pieces.length > 1) node.replaceWith(...pieces.map((piece, at) => (at % 2 ? make("bdi", { dir: "ltr" }, piece) : piece)));
  }
}
