// Runs the inbox page: live updates, search as you type, and keyboard shortcuts.
import { load } from "../shell/requests.js";
import { setTitle } from "../shell/title.js";
import { toast } from "../shell/toast.js";
import { compose, dropDraft } from "./composer.js";
import { news } from "./stream.js";
import { suggest } from "./suggestion.js";
import "./transcript.js";

const TYPING_PAUSE_MS = 200;
const list = document.getElementById("list");
const search = document.querySelector("[role=search]");
const offline = document.getElementById("offline");
const notify = document.getElementById("notify");

function refreshIdleParts() {
  if (document.hidden) return;
  const selection = getSelection();
  for (const part of document.querySelectorAll("[data-live]")) {
    const copying = !selection.isCollapsed && part.contains(selection.anchorNode);
    if (!copying && !part.querySelector(":active, select:focus")) load(part).catch(({ status }) => status === 404 && showErased());
  }
}

function showErased() {
  const notice = document.getElementById("erased");
  if (!notice) return;
  dropDraft();
  setTitle(notice.dataset.title);
  document.querySelector(".talk").replaceWith(notice.content);
  notice.remove();
  load(list).catch(() => {});
}
document.addEventListener("erased", showErased);
news.addEventListener("lost", () => (offline.hidden = false));
news.addEventListener("inbox", () => (offline.hidden = true));
news.addEventListener("inbox", refreshIdleParts);
document.addEventListener("visibilitychange", refreshIdleParts);

let typing;
search.addEventListener("input", () => {
  clearTimeout(typing);
  typing = setTimeout(() => {
    const query = new URLSearchParams(new FormData(search));
    history.replaceState(null, "", `?${query}`);
    const current = document.querySelector("live-transcript")?.dataset.conversation;
    if (current) query.set("current", current);
    list.dataset.live = `/console/inbox/list?${query}`;
    load(list).catch(({ message }) => toast(message, "bad"));
  }, TYPING_PAUSE_MS);
});

function step(by) {
  const links = [...list.querySelectorAll(".items a")];
  const at = links.findIndex((link) => link.hasAttribute("aria-current"));
  links[at < 0 ? 0 : at + by]?.click();
}

const KEYS = { j: () => step(1), k: () => step(-1), r: () => compose("reply"), n: () => compose("note"), s: suggest };
document.addEventListener("keydown", (event) => {
  if (event.target.matches("input:not([type=radio]), textarea, select")) {
    if (event.key === "Escape") event.target.blur();
    return;
  }
  const action = KEYS[event.key.toLowerCase()];
  if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  action();
});

document.getElementById("show-contact")?.addEventListener("click", ({ currentTarget: button }) => {
  button.ariaExpanded = String(button.ariaExpanded !== "true");
});

notify.hidden = !isSecureContext || (globalThis.Notification?.permission ?? "granted") === "granted";
notify.addEventListener("click", async () => {
  notify.hidden = (await Notification.requestPermission()) === "granted";
  notify.hidden ? toast(notify.dataset.granted) : toast(notify.dataset.denied, "bad");
});

list.querySelector(".items [aria-current]")?.scrollIntoView({ block: "nearest" });
