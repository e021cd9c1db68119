// The controls under the question for a rating: two buttons, then thanks and a box for a comment.
import { icon, make } from "./dom.js";
import { withLabel } from "./language.js";

let post; // sends a rating, and resolves to whether it was stored
let panel; // of the newest question, until nothing more can be done with it

export const sendWith = (send) => (post = send);

function commentForm({ comment, max_comment }) {
  const box = make("textarea", { rows: 2, dir: "auto", maxLength: max_comment, placeholder: comment, ariaLabel: comment });
  const form = make("form", { hidden: true }, box, withLabel(make("button", {}, icon("send")), "submit_comment"));
  box.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    form.requestSubmit();
  });
  return form;
}

/** Returns the controls for a question, and retires those of the one before. */
export function offer(question, texts) {
  retire();
  const buttons = ["good", "bad"].map((value) => make("button", { type: "button", value, ariaPressed: "false" }, texts[value]));
  const choice = make("div", { className: "choice", role: "group", ariaLabel: question }, ...buttons);
  const thanks = make("p", { role: "status", tabIndex: -1 });
  const form = commentForm(texts);
  const own = (panel = { buttons, thanks, form, texts });

  // One at a time, so that the last press is the one that counts.
  const rate = (rating) => {
    own.sent = Promise.resolve(own.sent).then(async () => {
      if ((await post(rating)) && panel === own) show({ score: rating.score, has_comment: Boolean(rating.comment) });
    });
  };
  for (const each of buttons) each.addEventListener("click", () => rate({ score: each.value }));
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    const comment = form.firstChild.value.trim().toWellFormed();
    if (comment) rate({ score: own.score, comment });
  });
  return make("div", { className: "rating", lang: texts.language }, choice, thanks, form);
}

export function show({ score, has_comment }) {
  if (!panel) return;
  const { buttons, thanks, form, texts } = panel;
  panel.score = score;
  for (const each of buttons) each.ariaPressed = String(each.value === score);
  if (!thanks.textContent) thanks.textContent = texts.thanks;
  form.hidden = false;
  if (has_comment) retire();
}

/** A visitor who writes on can still rate, but has passed over the comment. */
export function moveOn() {
  if (panel?.score) retire();
}

export function retire() {
  if (!panel) return;
  const { buttons, thanks, form } = panel;
  if (thanks.parentElement.contains(document.activeElement)) thanks.focus();
  form.remove();
  for (const each of buttons) each.disabled = true;
  panel = null;
}
