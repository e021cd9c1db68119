// On every page: how many customers wait for staff, and a notification for each new one.
import { news } from "./stream.js";

const TOLD_UNTIL = "deskhand-told-until";
const title = document.title;

news.addEventListener("inbox", ({ detail: { waiting } }) => {
  const count = waiting > 99 ? "99+" : waiting;
  Object.assign(document.getElementById("unread"), { textContent: count, hidden: !waiting });
  document.title = waiting ? `(${count}) ${title}` : title;
});

news.addEventListener("lead-inbox", ({ detail: { newest } }) => {
  const fresh = newest.filter(({ since }) => since > Number(localStorage.getItem(TOLD_UNTIL)));
  if (!fresh.length) return;
  localStorage.setItem(TOLD_UNTIL, fresh[0].since);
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
