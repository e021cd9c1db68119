// Everything that the frame shows.

export const texts = JSON.parse(document.body.dataset.texts);
export const ASK_FOR_PERSON = "/human";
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

/** The text in pieces, with a link for each address that the server found in it. */
function linked(text, links) {
  const labels = Object.keys(links).filter((label) => text.includes(label));
  const [label] = labels.sort((a, b) => b.length - a.length);
  if (!label) return [text];
  const link = () => make("a", { href: links[label], target: "_blank", rel: "noopener noreferrer nofollow" }, label);
  return text.split(label).flatMap((piece, number) => [...(number ? [link()] : []), ...linked(piece, links)]);
}

/** The server's question, with the request in it set off as a card. */
function withCard(text, { summary }, links) {
  const at = text.lastIndexOf(`\n\n${summary}\n\n`);
  if (at < 0) return linked(text, links);
  const cards = summary.split(/\n\n(?=\(\d+\) )/).map((request) => card(request, links));
  return [...linked(text.slice(0, at), links), ...cards, ...linked(text.slice(at + summary.length + 4), links)];
}

/** One request: its title, and lines that are "label: value" or a sentence of the business's own. */
function card(request, links) {
  const [title, ...lines] = request.split("\n");
  const rows = lines.map((line) => {
    const [label, ...value] = line.split(": ");
    if (!value.length) return make("p", {}, ...linked(line, links));
    return make("p", {}, make("span", {}, ...linked(`${label}: `, links)), ...linked(value.join(": "), links));
  });
  return make("div", { className: "card" }, make("b", {}, title), ...rows);
}

let openQuestion; // the id of the approval that waits for this visitor

/** Only the newest message that asks the open question has buttons. */
function offerAnswers() {
  const asking = [...log.querySelectorAll(`[data-approval="${openQuestion}"] .actions`)].at(-1);
  for (const each of log.querySelectorAll(".actions:not(:empty)")) if (each !== asking) each.replaceChildren();
  if (!asking || asking.firstChild) return;
  asking.append(...["approve", "decline"].map((value) => make("button", { type: "button", value }, texts[value])));
}

function bubble({ author, text, html, links, at, approval, notice, attachments = [] }) {
  const body = make("div", { className: html ? "text prose" : "text plain" });
  if (html) body.innerHTML = html; // the server's rendering, in which markup stays text
  else if (approval) body.append(...withCard(text, approval, links));
  else body.textContent = author === "customer" && text === "/human" ? texts.person : text;
  const from = author === "assistant" ? `${document.title} · ${texts.ai}` : texts[author];
  return make(
    "article",
    { className: notice ? `${author} outcome ${notice}` : author, title: at ? new Date(at).toLocaleString() : "" },
    make("p", { className: author === "customer" ? "unseen" : "from" }, from),
    ...(text ? [body] : []),
    ...attachments.map(attachment),
    make("div", { className: "actions" }), // for buttons that belong to this message
  );
}

/** A pressed Yes or No reads like a typed one. */
export function showAnswer({ decision, at }) {
  log.append(bubble({ author: "customer", text: texts[decision], at }));
}

export function showMessage(message) {
  if (message.ends_draft) dropDraft();
  const article = log.appendChild(bubble(message));
  if (!message.approval) return;
  article.dataset.approval = message.approval.id;
  offerAnswers();
}

export function showUnsent(outbox) {
  unsent.replaceChildren(...outbox.map(({ text }) => bubble({ author: "customer", text })));
  part("person").disabled = outbox.some(({ text }) => text === ASK_FOR_PERSON);
}

export const extendDraft = ({ text }) => draft.append(text);
export const dropDraft = () => draft.replaceChildren();
export const scrollToEnd = () => scroller.scrollTo(0, 0); // it is laid out from the bottom

export function showState({ owner, typing, approval_id }) {
  openQuestion = approval_id;
  offerAnswers();
  part("who").textContent = texts[`${owner}_answers`];
  part("person").hidden = owner === "staff";
  part("typing").hidden = !typing;
  part("spoken").textContent = typing ? texts.typing : "";
}

export function notify(key) {
  part("notice").textContent = texts[key] ?? "";
  part("notice").dataset.key = key ?? "";
}

export function dismiss(...keys) {
  if (keys.includes(part("notice").dataset.key)) notify(null);
}

export function showLapsed(lapsed) {
  part("lapsed").hidden = !lapsed;
  part("lapsed").firstElementChild.textContent = lapsed ? texts.lapsed : "";
  part("guest").textContent = lapsed ? texts.guest : "";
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
