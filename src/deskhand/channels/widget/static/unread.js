// How far the visitor has read: the launcher's mark, and the report that spares them a mail.
import { tell } from "./page.js";
import { call, passes } from "./server.js";

const REPORT_MS = { first: 300, again: 5000 }; // a transcript that loads makes one report

let visit; // gives `open`, `token` and `position` as they are now
let seen = 0, newest = 0;
let fromStaff, reported, reporting; // the newest message from staff, and the one that the server knows was seen

export const watch = (current) => (visit = current);
export const wereAnyRead = () => seen > 0;

export function restore(kept) {
  ({ seen = 0, reported } = kept);
}

export function add({ seq, author }, conversation) {
  if (author === "staff") fromStaff = `${conversation}:${seq}`;
  newest = seq;
  update();
}

export function clear() {
  fromStaff = null;
  newest = 0;
  update();
}

export function forget() {
  if (seen) tell("seen", { seen: (seen = 0) });
}

export function update() {
  if (visit().open && newest > seen) tell("seen", { seen: (seen = newest) });
  tell("unread", { unread: newest > seen });
  report();
}

/** Tells the server that a message from staff is on the screen, so that it need not be mailed. */
export function report(delay = REPORT_MS.first) {
  clearTimeout(reporting);
  reporting = setTimeout(async () => {
    const message = fromStaff, { open, token, position } = visit();
    if (!open || document.hidden || !token || !message || message === reported) return;
    try {
      await call("seen", { token, body: { seq: position } });
      tell("seen", { reported: (reported = message) });
    } catch (error) {
      if (passes(error)) report(REPORT_MS.again);
    }
  }, delay);
}
