// The page that a mailed link opens. There is no website around the chat, so this takes the loader's place.
import { make, part } from "./dom.js";
import { setConversationsLanguage, withText } from "./language.js";
import { dismiss, notify } from "./notices.js";
import { tellInstead } from "./page.js";
import { call, passes } from "./server.js";

const RETRY_MS = 3000;
const token = `link.${location.hash.slice(1).match(/^[\w-]*/)[0]}`;
const key = `deskhand:link:${token.slice(-16)}`;

function keptWriting(writing) {
  try {
    if (writing) sessionStorage.setItem(key, JSON.stringify(writing));
    return JSON.parse(sessionStorage.getItem(key));
  } catch { /* storage is off */ }
}

/** Resolves to whether the link opens the chat. If not, the page says why. */
async function check() {
  for (;;) {
    try {
      const { shows, language, website } = await (await call("link", { token })).json();
      if (language) await setConversationsLanguage(language);
      dismiss("offline");
      return shows === "chat" || showSignpost(shows, website);
    } catch (error) {
      if (!passes(error)) return showSignpost("refused");
      notify("offline");
      await new Promise((done) => setTimeout(done, RETRY_MS));
    }
  }
}

function showSignpost(reason, website) {
  const onward = website ? [withText(make("a", { href: website }), "to_website", { website: new URL(website).host })] : [];
  part("signpost").replaceChildren(withText(make("p", { role: "status" }), reason), ...onward);
  part("signpost").hidden = false;
  document.body.classList.remove("opened");
  notify(null);
}

export async function openLink(frame) {
  addEventListener("hashchange", () => location.reload());
  tellInstead({
    writing: ({ writing }) => keptWriting(writing),
    error: async () => (await check()) && location.reload(),
  });
  if (!(await check())) return;
  document.body.classList.add("opened");
  frame.start({ token, open: true, writing: keptWriting() });
}
