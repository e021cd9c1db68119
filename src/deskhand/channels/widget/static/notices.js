// The line above the composer that says what went wrong.
import { part } from "./dom.js";
import { say, worded } from "./language.js";

const notice = part("notice");
let shown;

/** `values` is a function, since sizes and times are worded by the language too. */
export function notify(key, values = () => ({})) {
  shown = key;
  worded(notice, () => ({ textContent: say(key, values()) }));
}

export function dismiss(...keys) {
  if (keys.includes(shown)) notify(null);
}
