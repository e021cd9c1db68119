// Who is writing, and what they have not yet got through.
import * as blobs from "./blobs.js";
import { randomId } from "./dom.js";
import * as draft from "./draft.js";
import { dismiss, notify } from "./notices.js";
import { tell } from "./page.js";
import * as rating from "./rating.js";
import * as sending from "./sending.js";
import { call, download, follow, passes } from "./server.js";
import * as unread from "./unread.js";
import * as view from "./view.js";

const RENEWAL_MS = 3000; // how long the transcript of an expired visit stays while the site renews it
const POLL_MS = { open: 2000, closed: 30_000 }; // for a conversation that begins on another device

// A `who` without a token is a sign-in that has lapsed. Nothing is sent until it is renewed.
let token, lapsedToken, expiry;
let overGuest; // the lapsed token is that of an anonymous chat, which the browser still keeps
let who = null; // the identifier from setUser
let user, lastUser; // the setUser that is under way, and the last one that held
let renewal; // from when the site is asked for a new setUser, until there is a token again
let open, following, wake, working, inFlight;
let presses = 0; // of Yes or No, still under way
let outbox = []; // a message stays here, with its client_id, until it comes back in the log
let inherited = []; // what an anonymous visitor had not sent when setUser was called
const accepted = new WeakSet();
let conversation, position = 0;
unread.watch(() => ({ open, token, position }));
rating.sendWith(sendRating);

const backoff = (error, failures) => 1000 * (error.wait || Math.min(2 ** failures / 2, 15));
const trouble = (error) => notify(error.status === 429 ? "slow_down" : "offline");
const unsent = () => outbox.filter((each) => !accepted.has(each));
const fileIds = (messages, typed) => [...messages, typed].flatMap((each) => each?.files ?? []).map(({ id }) => id);
const author = () => (user ? identifierOf(user) : who);
const hasLapsed = () => who !== null && !token && !user;

function identifierOf({ identifier, jwt }) {
  try {
    identifier ??= JSON.parse(atob(jwt.split(".")[1].replaceAll("-", "+").replaceAll("_", "/"))).sub;
  } catch { /* the server says what is wrong with it */ }
  return String(identifier ?? "") || null;
}

export function start(kept) {
  ({ token, who = null, open } = kept);
  unread.restore(kept);
  const { author = null, signingIn, ...written } = kept.writing ?? {};
  // The page before was left while it signed in, and this one may call setUser late.
  if (signingIn && author !== null && who === null) setGuestAside(author);
  for (const id of fileIds(written.outbox ?? [], written.draft)) blobs.load(id); // another person's are then deleted
  if (author === null || author === who) {
    draft.write(written.draft);
    outbox = written.outbox ?? [];
    if (author !== who) giveBack(outbox);
  }
  setOutbox(outbox);
  if (kept.user) return setUser(kept.user);
  if (open || outbox.length) renew();
  resume();
}

export function setUser(next) {
  if (author() !== null && author() !== identifierOf(next)) {
    signOut();
    become(null, null);
    forgetConversation();
    draft.write();
    outbox = [];
  }
  inherited = who === null && token ? outbox : [];
  user = next;
  setOutbox(outbox);
  resume();
}

/** Takes over what another tab of the same visitor has stored. */
export function adopt(kept) {
  unread.restore(kept);
  unread.update();
  if (overGuest) lapsedToken = kept.token;
  if (kept.token == (token ?? lapsedToken)) return;
  hold(kept.token);
  expiry = undefined;
  if (!token) forgetConversation();
  resume();
}

export function goOnAsGuest() {
  user = null;
  become(overGuest ? lapsedToken : null, null);
  if (!token) forgetConversation();
  giveBack(unsent());
  setOutbox([]);
  listen();
}

export function typed() {
  draft.typedAt(position);
  keepWriting();
}

/** A yes counts only for a question up to `seen_seq`. */
export function send(text, seen_seq = position, files = []) {
  notify(null);
  setOutbox([...outbox, { text, client_id: randomId(), seen_seq, files }]);
  view.scrollToEnd();
  renew();
  wake?.();
  work();
}

/** Stops a message with files, and puts it back into the composer. */
export function cancel(id) {
  giveBack(unsent().filter(({ client_id }) => client_id === id));
  dismiss("offline", "slow_down");
  wake?.();
}

/** Sends a pressed Yes or No, ahead of what is written next. Resolves to whether the question is over. */
export async function decide(id, decision) {
  presses++;
  const over = await sendDecision(id, decision);
  presses--;
  work();
  return over;
}

/** A press waits for a renewal at most, and is never sent later. */
async function sendDecision(id, decision, again = true) {
  notify(null);
  await renewal?.over;
  const used = token;
  try {
    await call(`approvals/${id}`, { token, body: { decision } });
  } catch (error) {
    if (error.status === 401) end(used, error);
    if (error.code === "expired" && again) return sendDecision(id, decision, false);
    const over = !passes(error) && error.status !== 401;
    notify(over ? "too_late" : "not_through");
    return over;
  }
  return true;
}

/** Resolves to whether the rating was stored. */
async function sendRating(body) {
  notify(null);
  await renewal?.over;
  const used = token;
  try {
    await call("rating", { token, body });
  } catch (error) {
    if (error.status === 401) end(used, error);
    notify(passes(error) || error.status === 401 ? "not_through" : "too_late");
    return false;
  }
  return true;
}

export function setOpen(now) {
  open = now;
  unread.update();
  if (open) renew();
  if (open && !conversation) listen();
}

export function resume() {
  wake?.();
  work();
  listen();
  unread.report();
}

function keepWriting() {
  const signingIn = Boolean(user || overGuest);
  tell("writing", { writing: { author: author(), signingIn, outbox, draft: draft.read() } });
  blobs.keepOnly(fileIds(outbox, draft.read()));
}

function setOutbox(messages) {
  if (!messages.includes(inFlight)) sending.stop(inFlight);
  outbox = messages;
  keepWriting();
  view.showUnsent(outbox);
}

/** What was not sent goes back into the box, so that it is neither lost nor sent as somebody else. */
function giveBack(messages) {
  draft.prepend(messages.filter(({ text }) => text !== view.ASK_FOR_PERSON));
  setOutbox(outbox.filter((each) => !messages.includes(each)));
}

function hideTranscript() {
  following?.abort();
  conversation = null;
  position = 0;
  view.clear();
  unread.clear();
}

function forgetConversation() {
  hideTranscript();
  unread.forget();
}

function hold(next) {
  token = next;
  lapsedToken = overGuest = null;
  if (!token && who !== null) return;
  renewal?.end();
  renewal = null;
  view.showLapsed(false);
}

/** Waits for a sign-in without ending the anonymous chat, to which the visitor can go back. */
function setGuestAside(identifier) {
  [overGuest, lapsedToken, token, who] = [Boolean(token), token, null, identifier];
}

function become(next, identifier) {
  who = identifier;
  hold(next);
  tell("visit", { token, who });
}

function signOut() {
  if (token ?? lapsedToken) call("sign-out", { body: token ?? lapsedToken }).catch(() => {});
}

/** The site is asked once, so that one that answers with the same expired JWT makes no loop. */
function askSite(message = "The visit has expired.") {
  if (renewal) return;
  const asked = (renewal = {});
  asked.over = new Promise((end) => setTimeout((asked.end = end), RENEWAL_MS)).then(() => {
    if (renewal !== asked) return;
    hideTranscript();
    view.showLapsed((asked.inVain = true));
  });
  tell("error", { code: "ended", message });
}

/** Only when the visitor acts, since signing in stores the details of an erased person again. */
function renew() {
  if (!hasLapsed()) return;
  if (renewal?.inVain) renewal = null;
  lastUser ? setUser(lastUser) : askSite();
}

/** The server no longer takes the token `used`. */
function end(used, { code, message }) {
  if (!token || used !== token) return;
  following?.abort();
  if (who !== null && (code === "expired" || Date.now() > expiry)) {
    [lapsedToken, token, lastUser] = [token, null, null];
    return askSite(message);
  }
  if (position || outbox.length) notify("ended");
  become(null, who);
  forgetConversation();
  setOutbox(unsent());
  if (who !== null) return outbox.length && renew();
  giveBack(outbox);
  tell("error", { code: "ended", message });
}

async function signIn(wanted) {
  const identifier = identifierOf(wanted), before = token ?? lapsedToken;
  try {
    const answer = await (await call("visitor", { token: before, body: wanted })).json();
    if (author() !== identifier) return call("sign-out", { body: answer.token }).catch(() => {});
    if ((who === null || overGuest) && before && before !== answer.token) {
      forgetConversation();
      giveBack(unsent().filter((each) => inherited.includes(each)));
      setOutbox(unsent());
    }
    [lastUser, expiry] = [wanted, Date.now() + 1000 * answer.expires_in];
    become(answer.token, identifier);
  } catch (error) {
    if (passes(error)) throw error;
    tell("error", { code: "refused", message: error.message });
    if (user === wanted) refused(identifier, error);
  }
  if (user !== wanted) return;
  user = null;
  keepWriting();
  listen();
}

function refused(identifier, { code, status }) {
  lastUser = null;
  if (status === 404) return notify("refused");
  if (who === null && code !== "expired") return notify("not_signed_in");
  if (who !== null && code === "expired" && token) return; // another page may have renewed it
  if (who === null && token) {
    setGuestAside(identifier);
    giveBack(unsent().filter((each) => inherited.includes(each)));
  } else if (!overGuest) {
    if (who !== null) signOut();
    become(null, identifier);
  }
  hideTranscript();
  askSite();
}

async function deliver(message) {
  const used = token;
  try {
    if (!token) {
      const answer = await (await call("visitor", { body: {} })).json();
      return token || become(answer.token, null);
    }
    if (!(await sending.post((inFlight = message), token))) return outbox.includes(message) && giveBack([message]);
    accepted.add(message);
    if (!conversation) listen();
  } catch (error) {
    if (passes(error) && !sending.pausesFiles(message, error)) throw error;
    if (error.status === 401 && used) return end(used, error);
    if (outbox.includes(message)) giveBack([message]);
    sending.explain(message, error);
  }
}

/** One request at a time, so that messages keep their order and their sender. */
async function work() {
  if (working) return;
  working = true;
  for (let failures = 0; user || (unsent().length && !hasLapsed() && !presses); ) {
    try {
      await (user ? signIn(user) : deliver(unsent()[0]));
      dismiss("offline", "slow_down");
      failures = 0;
    } catch (error) {
      trouble(error);
      await new Promise((done) => setTimeout((wake = done), backoff(error, failures++)));
    }
  }
  working = false;
}

/** A message's files. Those that this page has just sent are not fetched back. */
function filesOf({ attachments, client_id }) {
  const sent = outbox.find((each) => each.client_id === client_id)?.files;
  return attachments.map(({ url, content_type: type, name, size }, at) => {
    if (!url.startsWith("/")) return { name, type, size, url };
    let content = sent?.[at] && blobs.load(sent[at].id);
    const load = async () => (content = (await content) ?? (await download(url, () => token)));
    return { name, type, size, load };
  });
}

const heard = {
  state: view.showState,
  delta: view.extendDraft,
  discard: view.dropDraft,
  answer(answer) {
    position = answer.seq;
    view.showAnswer(answer);
  },
  rating(given) {
    position = given.seq;
    rating.show(given);
  },
  message(message) {
    position = message.seq;
    view.showMessage({ ...message, files: filesOf(message) });
    if (message.author === "customer") {
      return setOutbox(outbox.filter((each) => each.client_id !== message.client_id));
    }
    if (!message.rating) unread.add(message, conversation); // a survey is no news
  },
};

/** A hidden tab lets go, because a browser has only six connections to one server. */
async function listen() {
  following?.abort();
  if (!token || user || document.hidden) return;
  const { signal } = (following = new AbortController());
  const used = token;
  let failures = 0;
  const opened = (id) => {
    view.dropDraft();
    dismiss("offline", "slow_down", ...(failures ? ["refused"] : []), ...(id ? ["ended"] : []));
    failures = 0;
    if (conversation ? id === conversation : id || !unread.wereAnyRead()) return (conversation = id);
    forgetConversation(); // it was erased
    setOutbox(unsent());
    listen();
  };
  while (!signal.aborted) {
    let cause = {};
    try {
      const begun = await follow(used, position, signal, opened, (name, data) => heard[name]?.(data));
      if (!begun) cause = { wait: POLL_MS[open ? "open" : "closed"] / 1000 };
    } catch (error) {
      if (signal.aborted) return;
      if (error.status === 401) return end(used, error);
      if (!passes(error)) notify("refused");
      else if (failures) trouble(error);
      cause = error;
    }
    await new Promise((done) => setTimeout(done, backoff(cause, failures++)));
  }
}
