// Who is writing, what they have not yet got through, and how far they have read.
import { tell } from "./page.js";
import { call, follow, passes } from "./server.js";
import * as view from "./view.js";

let token, identified, open, user, identifier, following, wake, working;
let outbox = []; // a message stays here, with its client_id, until it comes back in the log
let inherited = []; // what was unsent when setUser was called
const accepted = new WeakSet();
let position = 0, seen = 0, newest = 0;

const backoff = (error, failures) => 1000 * (error.wait || Math.min(2 ** failures / 2, 15));
const trouble = (error) => view.notify(error.status === 429 ? "slow_down" : "offline");

export function start(kept) {
  ({ token, identified, open, seen = 0 } = kept);
  setOutbox(kept.outbox ?? []);
  if (kept.user) setUser(kept.user);
  else resume();
}

export function setUser(next) {
  if (identifier !== undefined && identifier !== String(next.identifier)) view.part("text").value = "";
  identifier = String(next.identifier);
  user = next;
  inherited = outbox;
  document.body.classList.add("changing");
  resume();
}

/** How far the conversation has been shown. A yes counts only for a question up to there. */
export const shownSoFar = () => position;

export function send(text, seen_seq = position) {
  const client_id = crypto.getRandomValues(new Uint32Array(4)).join("-");
  view.notify(null);
  setOutbox([...outbox, { text, client_id, seen_seq }]);
  view.scrollToEnd();
  wake?.();
  work();
}

/** Whether the question is over. A press is never sent later by itself, as a message would be. */
export async function decide(id, decision) {
  view.notify(null);
  try {
    await call(`approvals/${id}`, { token, body: { decision } });
  } catch (error) {
    if (error.status === 401) end(error);
    else view.notify(passes(error) ? "not_through" : "too_late");
    return !passes(error);
  }
  return true;
}

export function setOpen(now) {
  open = now;
  markRead();
  if (open && !following) listen();
}

export function resume() {
  wake?.();
  work();
  listen();
}

function setOutbox(messages) {
  outbox = messages;
  tell("outbox", { outbox });
  view.showUnsent(outbox);
}

function markRead() {
  if (open && newest > seen) tell("seen", { seen: (seen = newest) });
  tell("unread", { unread: newest > seen });
}

function become(next, isIdentified) {
  const changed = next !== token;
  [token, identified] = [next, isIdentified];
  tell("visit", { token, identified });
  if (!changed) return;
  following?.abort();
  following = null;
  position = newest = seen = 0;
  tell("seen", { seen });
  view.clear();
  setOutbox(outbox);
  markRead();
}

/** What was not sent goes back into the box, so that it is neither lost nor sent as somebody else. */
function giveBack(messages) {
  const box = view.part("text");
  box.value = [...messages.map(({ text }) => text), box.value].filter(Boolean).join("\n");
  setOutbox(outbox.filter((each) => !messages.includes(each)));
}

function end({ message }) {
  if (position || outbox.length) view.notify("ended");
  giveBack(outbox.filter((each) => !accepted.has(each)));
  setOutbox([]);
  become(null, false);
  tell("error", { code: "ended", message });
}

async function signIn(wanted) {
  const before = token;
  try {
    become((await (await call("visitor", { token, body: wanted })).json()).token, true);
  } catch (error) {
    if (passes(error)) throw error;
    // Whoever this is, it may not be the person who was here before.
    if (identified && token) {
      call("sign-out", { body: token }).catch(() => {});
      become(null, false);
    }
    tell("error", { code: "refused", message: error.message });
  }
  if (before && before !== token) setOutbox(outbox.filter((each) => !inherited.includes(each)));
  if (user !== wanted) return;
  user = null;
  document.body.classList.remove("changing");
  listen();
}

async function deliver(message) {
  try {
    if (!token) return become((await (await call("visitor", { body: {} })).json()).token, false);
    await call("messages", { token, body: message });
    accepted.add(message);
    if (!following) listen();
  } catch (error) {
    if (passes(error)) throw error;
    if (error.status === 401) return end(error);
    giveBack([message]);
    view.notify(error.status === 413 ? "too_long" : "refused");
  }
}

/** One request at a time, so that messages keep their order and their sender. */
async function work() {
  if (working) return;
  working = true;
  for (let failures = 0, next; user || (next = outbox.find((each) => !accepted.has(each))); ) {
    try {
      await (user ? signIn(user) : deliver(next));
      view.connectionIsBack();
      failures = 0;
    } catch (error) {
      trouble(error);
      await new Promise((done) => setTimeout((wake = done), backoff(error, failures++)));
    }
  }
  working = false;
}

const heard = {
  state: view.showState,
  delta: view.extendDraft,
  discard: view.dropDraft,
  message(message) {
    position = message.seq;
    view.showMessage(message);
    if (message.author === "customer") {
      return setOutbox(outbox.filter((each) => each.client_id !== message.client_id));
    }
    newest = position;
    markRead();
  },
};

/** A hidden tab lets go, because a browser has only six connections to one server. */
async function listen() {
  following?.abort();
  following = null;
  if (!token || user || document.hidden) return;
  const { signal } = (following = new AbortController());
  let failures = 0;
  const opened = () => {
    failures = 0;
    view.dropDraft();
    view.connectionIsBack();
  };
  while (!signal.aborted) {
    const expected = outbox.some((each) => accepted.has(each));
    let cause = {};
    try {
      const begun = await follow(token, position, signal, opened, (name, data) => heard[name]?.(data));
      if (!begun && !signal.aborted) {
        // The first message may have been stored while this request was under way.
        if (!expected && outbox.some((each) => accepted.has(each))) continue;
        following = null;
        return;
      }
    } catch (error) {
      if (signal.aborted) return;
      if (error.status === 401) return end(error);
      if (!passes(error)) view.notify("refused");
      else if (failures) trouble(error);
      cause = error;
    }
    await new Promise((done) => setTimeout(done, backoff(cause, failures++)));
  }
}
