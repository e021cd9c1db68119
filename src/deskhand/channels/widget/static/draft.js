// What the visitor has typed and not yet sent.
import { part } from "./view.js";

const box = part("text");
let seen; // a question that appears while they type is not the one that they answer

export const read = () => ({ text: box.value, seen });

export function write(draft = {}) {
  box.value = draft.text ?? "";
  seen = draft.seen;
}

export function typedAt(position) {
  seen = box.value ? (seen ?? position) : undefined;
}

export function prepend(texts) {
  if (texts.length) write({ text: [...texts, box.value].filter(Boolean).join("\n"), seen: 0 });
}
