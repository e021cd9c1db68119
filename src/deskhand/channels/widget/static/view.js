// Everything that the frame shows.

export const texts = JSON.parse(document.body.dataset.texts);
export const part = (id) => document.getElementById(id);
const [scroller, log, unsent, draft] = ["scroller", "log", "unsent", "draft"].map(part);
const IMAGE = /^image\/(png|jpeg|webp|gif)$/;

function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

function attachment({ url, content_type, name }) {
  const link = { href: url, target: "_blank", rel: "noopener noreferrer" };
  const own = url.startsWith("/");
  if (!own || !IMAGE.test(content_type)) return make("a", link, name ?? texts.file);
  return make("a", link, make("img", { src: url, alt: name ?? texts.image }));
}

function bubble({ author, text, html, at, attachments = [] }) {
  const body = make("div", { className: html ? "text prose" : "text plain" });
  if (html) body.innerHTML = html; // the server's rendering, in which markup stays text
  else body.textContent = author === "customer" && text === "/human" ? texts.person : text;
  const from = author === "assistant" ? `${document.title} · ${texts.ai}` : texts[author];
  return make(
    "article",
    { className: author, title: at ? new Date(at).toLocaleString() : "" },
    make("p", { className: author === "customer" ? "unseen" : "from" }, from),
    ...(text ? [body] : []),
    ...attachments.map(attachment),
    make("div", { className: "actions" }), // for buttons that belong to this message
  );
}

export function showMessage(message) {
  if (message.ends_draft) dropDraft();
  log.append(bubble(message));
}

export function showUnsent(outbox) {
  unsent.replaceChildren(...outbox.map(({ text }) => bubble({ author: "customer", text })));
}

export const extendDraft = ({ text }) => draft.append(text);
export const dropDraft = () => draft.replaceChildren();
export const scrollToEnd = () => scroller.scrollTo(0, 0); // it is laid out from the bottom

export function showState({ owner, typing }) {
  part("who").textContent = texts[`${owner}_answers`];
  part("person").hidden = owner === "staff";
  part("typing").hidden = !typing;
  part("spoken").textContent = typing ? texts.typing : "";
}

export function notify(key) {
  part("notice").textContent = texts[key] ?? "";
  part("notice").dataset.key = key ?? "";
}

export function connectionIsBack() {
  if (["offline", "slow_down"].includes(part("notice").dataset.key)) notify(null);
}

export function showModel({ stage, percent }) {
  const text = texts[stage]?.replace("{percent}", percent) ?? "";
  if (part("model").textContent !== text) part("model").textContent = text;
}

export function clear() {
  log.replaceChildren();
  dropDraft();
  showState({ owner: "assistant", typing: false });
}
