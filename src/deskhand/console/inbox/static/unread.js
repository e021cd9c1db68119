// Shows on every page how many customers wait for staff, with a notification for each new one.
import { setTitleCount } from "../shell/title.js";
import { news } from "./stream.js";

const TOLD = "deskhand-told";

news.addEventListener("inbox", ({ detail: { waiting } }) => {
  const count = waiting > 99 ? "99+" : waiting;
  for (const badge of document.querySelectorAll(".sidebar .count")) {
    Object.assign(badge, { textContent: count, hidden: !waiting });
  }
  setTitleCount(count);
});

news.addEventListener("lead-inbox", ({ detail: { newest } }) => {
  // Each is remembered, since they come out of order: a write waits from when it was sent.
  const told = JSON.parse(localStorage.getItem(TOLD)) ?? [];
  const key = ({ conversation, since }) => `${conversation} ${since}`;
  const fresh = newest.filter((each) => !told.includes(key(each)));
  if (!fresh.length) return;
  localStorage.setItem(TOLD, JSON.stringify([...fresh.map(key), ...told].slice(0, 100)));
  if (globalThis.Notification?.permission !== "granted") return;
  for (const { conversation, title, text } of fresh) {
    const path = `/console/inbox/${conversation}`;
    if (document.hasFocus() && location.pathname === path) continue;
    try {
      // In a new tab, since this one may hold a half-filled form.
      new Notification(title, { body: text, tag: conversation }).onclick = () => open(path, conversation);
    } catch {
      return; // Phones notify only through a service worker.
    }
  }
});
