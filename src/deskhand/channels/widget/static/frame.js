// Connects the frame's controls, and the page around it, to the visit.
import * as blobs from "./blobs.js";
import { part, settings } from "./dom.js";
import * as draft from "./draft.js";
import { say, setWebsitesLanguage } from "./language.js";
import { listen, tell } from "./page.js";
import { call } from "./server.js";
import { exceedLimits } from "./tray.js";
import { ASK_FOR_PERSON, showModel } from "./view.js";
import * as visit from "./visit.js";

const box = part("text");
let open = false;

// A local model starts to load at the first message, so it is also asked about while one waits.
async function lookAtModel() {
  try {
    showModel(await (await call("model")).json());
  } catch {
    showModel({});
  }
}
setInterval(() => {
  if (open && !document.hidden && (part("model").textContent || !part("typing").hidden)) lookAtModel();
}, 2000);

// The page may open the chat before it shows the frame, and what is hidden cannot take the focus.
function focusOnceShown(element) {
  new ResizeObserver((_, observer) => {
    if (!element.offsetWidth) return;
    observer.disconnect();
    element.focus();
  }).observe(element);
}

function labelLauncher() {
  const texts = Object.fromEntries(["open", "close", "unread", "title"].map((key) => [key, say(key, { name: document.title })]));
  tell("hello", { texts: { ...texts, lang: document.documentElement.lang } });
}
addEventListener("reworded", labelLauncher);

const fromPage = {
  start(kept) {
    labelLauncher();
    setWebsitesLanguage(kept.language);
    visit.start(kept);
    if ((open = kept.open)) lookAtModel();
  },
  toggle(now) {
    visit.setOpen((open = now.open));
    if (!open) return;
    lookAtModel();
    // On a phone, focusing the box would cover the messages with the keyboard.
    focusOnceShown(matchMedia("(pointer: coarse)").matches ? part("scroller") : box);
  },
  user: ({ user }) => visit.setUser(user),
  language: ({ language }) => setWebsitesLanguage(language),
  adopt: visit.adopt,
  send: ({ text }) => text.trim() && visit.send(text),
  signOut({ token }) {
    blobs.deleteAll();
    if (token) call("sign-out", { body: token }).catch(() => {});
  },
};
if (settings.alone) import("./link.js").then(({ openLink }) => openLink(fromPage));
else listen(fromPage);

part("composer").addEventListener("submit", (event) => {
  event.preventDefault();
  const { text, seen, files } = draft.read();
  if (exceedLimits(files)) return; // messages that came back can add up
  draft.write();
  if (text.trim() || files.length) visit.send(text.trim().toWellFormed(), seen, files);
  box.focus();
});
part("tray").addEventListener("change", visit.typed);
part("unsent").addEventListener("click", ({ target }) => {
  if (!target.matches(".upload button")) return;
  visit.cancel(target.closest("article").dataset.id);
  box.focus();
});
box.addEventListener("input", visit.typed);
box.addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
  event.preventDefault();
  box.form.requestSubmit();
});
part("person").addEventListener("click", () => {
  visit.send(ASK_FOR_PERSON);
  box.focus();
});
part("guest").addEventListener("click", () => {
  visit.goOnAsGuest();
  box.focus();
});
// The first click moves the layout, and may put another button under the second.
addEventListener("click", (event) => {
  if (event.detail > 1 && event.target.closest("#person, #guest, #tray button, .actions button")) event.stopPropagation();
}, { capture: true });
part("log").addEventListener("click", async ({ target }) => {
  if (!target.matches(".actions button")) return;
  const buttons = [...target.parentElement.children];
  part("scroller").focus();
  for (const each of buttons) each.disabled = true;
  const over = await visit.decide(target.closest("article").dataset.approval, target.value);
  for (const each of buttons) each.disabled = over;
});
part("close").addEventListener("click", () => tell("close"));
addEventListener("keydown", ({ key, isComposing }) => {
  if (key === "Escape" && !isComposing && !part("viewer").open) tell("close");
});
addEventListener("online", visit.resume);
document.addEventListener("visibilitychange", visit.resume);
