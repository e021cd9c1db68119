// Shares one event stream among all tabs, since a browser allows six connections to a server. The tab
// that holds the lock listens and passes on. Without Web Locks (plain HTTP), each visible tab listens.
import { renewLogin } from "../shell/login.js";

const NAME = "deskhand-events";
const WATCHING = "deskhand-watching:";
const MAX_WATCHED = 20;
const RETRY_MS = 5000;

/** Emits the server's events, "lost" until they come again, and "lead-inbox" in the listening tab alone. */
export const news = new EventTarget();

const { locks } = navigator;
const tabs = locks && new BroadcastChannel(NAME);
const shown = new Set();
let leading = !locks;
let source, address, latest, release;

const emit = (name, detail) => news.dispatchEvent(new CustomEvent(name, { detail }));

function pass(name, detail) {
  emit(name, detail);
  tabs?.postMessage({ name, detail });
}

async function watched() {
  if (!locks) return [...shown];
  const names = (await locks.query()).held.map(({ name }) => name);
  return names.filter((name) => name.startsWith(WATCHING)).map((name) => name.slice(WATCHING.length));
}

async function connect() {
  if (!leading) return;
  const ids = [...new Set(await watched())].sort().slice(0, MAX_WATCHED);
  const url = `/console/inbox/events?${new URLSearchParams(ids.map((id) => ["watch", id]))}`;
  if (!locks && document.hidden) return source?.close();
  if (url === address && source.readyState !== EventSource.CLOSED) return;
  source?.close();
  address = url;
  source = new EventSource(url);
  for (const name of ["inbox", "moved", "delta", "discard", "erased"]) {
    source.addEventListener(name, ({ data }) => {
      const detail = JSON.parse(data);
      if (name === "inbox") emit("lead-inbox", (latest = detail));
      pass(name, detail);
    });
  }
  // The browser retries a dropped connection, but gives up after a proxy's error page or the sign-in's.
  source.onerror = ({ target }) => {
    const refused = target.readyState === EventSource.CLOSED;
    if (refused || !latest) pass("lost", { refused }); // one break alone is mended in a moment
    latest = null;
    if (refused) setTimeout(connect, RETRY_MS);
  };
}

/** A shared lock tells the listening tab what this one shows, and goes when the tab does. */
async function declare() {
  release?.();
  if (locks && !document.hidden) {
    const outdated = new Promise((resolve) => (release = resolve));
    const hold = (id) => new Promise((held) => {
      locks.request(WATCHING + id, { mode: "shared" }, () => (held(), outdated));
    });
    await Promise.all([...shown].map(hold));
  }
  tabs?.postMessage({ name: "declared" });
  await connect();
}

/** Resolves once the conversation is followed. */
export function watch(id) {
  shown.add(id);
  return declare();
}

export function unwatch(id) {
  shown.delete(id);
  declare();
}

tabs?.addEventListener("message", ({ data: { name, detail } }) => {
  if (name !== "declared") return emit(name, detail);
  if (latest) tabs.postMessage({ name: "inbox", detail: latest });
  connect();
});
news.addEventListener("lost", ({ detail }) => detail.refused && !document.hidden && renewLogin(false));
for (const name of ["visibilitychange", "signed-in"]) document.addEventListener(name, declare);
locks?.request(NAME, () => {
  leading = true;
  connect();
  return new Promise(() => {});
});
declare();
