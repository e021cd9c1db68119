// What the visitor has typed or attached, and not yet sent.
import { direction } from "./bidi.js";
import { part } from "./dom.js";
import * as tray from "./tray.js";

const box = part("text");
let seen; // a question that appears while they type is not the one that they answer

// With "auto", each line goes by its first letter.
function orientBox() {
  const directions = box.value.split("\n").map(direction);
  box.dir = directions.includes("rtl") && !directions.includes("ltr") ? "rtl" : "auto";
}

export const read = () => ({ text: box.value, seen, files: tray.read() });

export function write(draft = {}) {
  box.value = draft.text ?? "";
  seen = draft.seen;
  tray.write(draft.files);
  orientBox();
}

export function typedAt(position) {
  seen = box.value ? (seen ?? position) : undefined;
  orientBox();
}

export function prepend(messages) {
  if (!messages.length) return;
  const all = [...messages, read()];
  const text = all.map((each) => each.text).filter(Boolean).join("\n");
  write({ text, seen: 0, files: all.flatMap((each) => each.files ?? []) });
}
