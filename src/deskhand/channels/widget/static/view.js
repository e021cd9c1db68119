// The transcript, and the state of the conversation around it.
import { orient } from "./bidi.js";
import { make, part } from "./dom.js";
import { closeViewer, showFiles } from "./files.js";
import { locale, setConversationsLanguage, withLabel, withText, worded } from "./language.js";
import * as rating from "./rating.js";
import { withContent } from "./tray.js";

export const ASK_FOR_PERSON = "/human";
const [scroller, log, unsent, draft] = ["scroller", "log", "unsent", "draft"].map(part);
const PAUSE_MS = 30 * 60 * 1000; // a message after such a pause gets its time above it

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
    return make("p", {}, make("span", {}, ...linked(`${label}: `, links)), make("bdi", {}, ...linked(value.join(": "), links)));
  });
  return make("div", { className: "card" }, make("b", {}, title), ...rows);
}

const questions = new Map(); // by the approval's id
let openQuestion; // the id of the approval that waits for this visitor
let lastAt; // of the newest message

/** Yes or No in the language of its question, which may no longer be the frame's. */
function asAnswer(element, id, decision) {
  const { answers, language } = questions.get(id) ?? {};
  return answers ? Object.assign(element, { textContent: answers[decision], lang: language }) : withText(element, decision);
}

/** Only the newest message that asks the open question has buttons. */
function offerAnswers() {
  const asking = [...log.querySelectorAll(`[data-approval="${openQuestion}"] .actions`)].at(-1);
  for (const each of log.querySelectorAll(".actions:not(:empty)")) if (each !== asking) each.replaceChildren();
  if (!asking || asking.firstChild) return;
  asking.append(...["approve", "decline"].map((value) => asAnswer(make("button", { type: "button", value }), openQuestion, value)));
}

function body({ author, text, html, links, approval }) {
  const element = make("div", { className: html ? "text prose" : "text plain" });
  if (author === "customer" && text === ASK_FOR_PERSON) return withText(element, "person");
  if (html) element.innerHTML = html; // the server's rendering, in which markup stays text
  else if (approval) element.append(...withCard(text, approval, links));
  else element.textContent = text;
  if (approval?.language) element.lang = approval.language;
  return orient(element, { labelled: author === "system" });
}

function bubble({ author, at, notice, files = [] }, text) {
  const from = author === "assistant" ? [make("bdi", {}, document.title), " · ", withText(make("span"), "ai")] : [withText(make("span"), author)];
  const article = make(
    "article",
    { className: notice ? `${author} outcome ${notice}` : author },
    make("p", { className: author === "customer" ? "unseen" : "from" }, ...from),
    ...(text ? [text] : []),
    ...(files.length ? [showFiles(files)] : []),
    make("div", { className: "actions" }), // for buttons that belong to this message
  );
  return at ? worded(article, () => ({ title: new Date(at).toLocaleString(locale()) })) : article;
}

const bubbleOf = (message) => bubble(message, message.text.trim() && body(message));

function append(article, at) {
  const moment = new Date(at);
  if (!lastAt || moment - lastAt >= PAUSE_MS) {
    const year = moment.getFullYear() === new Date().getFullYear() ? undefined : "numeric";
    const format = { year, month: "long", day: "numeric", hour: "numeric", minute: "2-digit" };
    log.append(worded(make("time", { dateTime: at }), () => ({ textContent: moment.toLocaleString(locale(), format) })));
  }
  lastAt = moment;
  return log.appendChild(article);
}

/** A pressed Yes or No reads like a typed one. */
export function showAnswer({ approval_id, decision, at }) {
  append(bubble({ author: "customer", at }, asAnswer(make("div", { className: "text plain" }), approval_id, decision)), at);
}

export function showMessage(message) {
  if (message.ends_draft) dropDraft();
  const article = append(bubbleOf(message), message.at);
  if (message.rating) article.append(rating.offer(message.text, message.rating));
  if (message.author === "customer") rating.moveOn();
  if (!message.approval) return;
  questions.set(message.approval.id, message.approval);
  article.dataset.approval = message.approval.id;
  offerAnswers();
}

const unsentBubble = (id) => [...unsent.children].find((each) => each.dataset.id === id);

function pending({ text, client_id, files = [] }) {
  const article = bubbleOf({ author: "customer", text, files: files.map(withContent) });
  article.dataset.id = client_id;
  if (!files.length) return article;
  const cancel = withText(make("button", { type: "button" }), "cancel");
  article.append(make("div", { className: "upload" }, withLabel(make("progress", { value: 0 }), "uploading"), cancel));
  return article;
}

/** Those that stay are left in place, so that their Cancel keeps the focus. */
export function showUnsent(outbox) {
  const bubbles = outbox.map((message) => unsentBubble(message.client_id) ?? unsent.appendChild(pending(message)));
  for (const each of [...unsent.children]) if (!bubbles.includes(each)) each.remove();
  part("person").disabled = outbox.some(({ text }) => text === ASK_FOR_PERSON);
}

/** Once all of it has left, the server may have stored it, and it can no longer be cancelled. */
export function showProgress({ client_id }, share) {
  const [progress, cancel] = unsentBubble(client_id)?.querySelector(".upload")?.children ?? [];
  if (!progress) return;
  progress.value = share;
  cancel.disabled = share === 1;
}

export function extendDraft({ text }) {
  draft.textContent += text;
  orient(draft);
}

export const dropDraft = () => draft.replaceChildren();
export const scrollToEnd = () => scroller.scrollTo(0, 0); // it is laid out from the bottom

export function showState({ owner, assistant_helps, typing, approval_id, language }) {
  setConversationsLanguage(language);
  openQuestion = approval_id;
  offerAnswers();
  withText(part("who"), assistant_helps ? "assistant_helps" : `${owner}_answers`);
  part("person").hidden = owner === "staff";
  part("typing").hidden = !typing;
  withText(part("spoken"), typing ? "typing" : null);
}

export function showLapsed(lapsed) {
  part("lapsed").hidden = !lapsed;
  withText(part("lapsed").firstElementChild, lapsed ? "lapsed" : null);
  withText(part("guest"), lapsed ? "guest" : null);
}

export const showModel = ({ stage, percent }) => withText(part("model"), stage, { percent });

export function clear() {
  closeViewer();
  rating.retire();
  log.replaceChildren();
  questions.clear();
  lastAt = null;
  dropDraft();
  showState({ owner: "assistant", typing: false });
}
