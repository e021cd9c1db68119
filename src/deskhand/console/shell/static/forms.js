// Sends each `data-send` form without leaving the page, so that an error loses nothing typed.
import { merge, redraw } from "./edits.js";
import { clearErrors, firstFault, showError } from "./errors.js";
import { refresh, request, withProgress } from "./requests.js";
import { toast, toastOnNextPage } from "./toast.js";
import { abandonAll, isAnyUnsaved, isUnsaved, markSaved, stateOf } from "./unsaved.js";

const STALE = 412;
const MAX_MERGES = 3;
const attempts = new WeakMap();
const whileBusy = new WeakMap(); // the types of a form's events since it was sent

const sendsItself = (form) => Boolean(form.querySelector("[data-send-on-change]"));
const formState = (form) => stateOf(new FormData(form));

function asBody(form, entries) {
  const fields = form.enctype === "multipart/form-data" ? new FormData() : new URLSearchParams();
  for (const entry of entries) fields.append(...entry);
  return fields;
}

export const fieldsOf = (form, submitter) => asBody(form, new FormData(form, submitter));

async function wasCarriedOut({ url, id }) {
  const headers = { "X-Submission-Id": id, "X-Submission-Query": "done" };
  return (await (await request(url, "", { headers, waitForLogin: true })).json()).done;
}

/**
 * Resolves to the server's answer, or to nothing if it had a question and the user said no.
 * The same fields go under the same id until they are done with, and the server acts on an id once.
 */
export async function submit(form, url, fields, { send } = {}) {
  const content = url + stateOf([...fields].filter(([name]) => name !== "csrf"));
  const earlier = attempts.get(form);
  if (earlier?.content !== content) {
    // With a version, it changes what is there and can make no second one.
    if (earlier?.inDoubt && !fields.get("version") && (await wasCarriedOut(earlier))) {
      if (!confirm(document.body.dataset.savedAfterAll)) return;
    }
    attempts.set(form, { url, content, id: crypto.getRandomValues(new Uint32Array(4)).join("-") });
  }
  const attempt = attempts.get(form);
  const options = { send, waitForLogin: true, headers: { "X-Submission-Id": attempt.id } };
  for (;;) {
    try {
      attempt.inDoubt = true;
      const answer = await (await request(url, fields, options)).json();
      // Until the next page is there, this one can still be pressed.
      if (!answer.location) attempts.delete(form);
      return answer;
    } catch (error) {
      attempt.inDoubt = !error.status || error.status >= 500;
      if (!error.confirm || fields.get("confirmed") === error.about) throw error;
      if (!confirm(error.message)) return;
      fields.set("confirmed", error.about);
    }
  }
}

/** A form with a `data-upload` bar shows there how far its files have come. */
async function submitFields(form, url, fields) {
  const bar = fields instanceof FormData && form.querySelector("progress[data-upload]");
  if (!bar) return submit(form, url, fields);
  Object.assign(bar, { hidden: false, value: 0 });
  return submit(form, url, fields, { send: withProgress(bar) }).finally(() => (bar.hidden = true));
}

async function submitEdit(form, url, submitter) {
  for (let merges = 1; ; merges++) {
    const merged = await merge(form);
    if (!merged) return;
    const pressed = submitter?.name ? [[submitter.name, submitter.value]] : [];
    try {
      const answer = await submit(form, url, asBody(form, [...merged.entries, ...pressed]));
      if (answer) merged.saved();
      return answer;
    } catch (error) {
      if (error.status !== STALE || merges === MAX_MERGES) throw error;
    }
  }
}

/** Resolves to the server's answer, if the form was carried out. */
async function send(form, submitter) {
  const url = submitter?.getAttribute("formaction") ?? form.getAttribute("action");
  const isEditor = "editor" in form.dataset;
  const sent = formState(form);
  const answer = await (isEditor ? submitEdit(form, url, submitter) : submitFields(form, url, fieldsOf(form, submitter)));
  if (!answer) return;
  markSaved(form, sent);
  form.dispatchEvent(new CustomEvent("sent", { bubbles: true, detail: answer }));
  if (answer.location) {
    if (answer.toast) toastOnNextPage(answer.toast);
    if (url.endsWith("/delete")) abandonAll();
    // The user may choose to stay, and must then be able to press it anew.
    if (form.matches(".inline") && isAnyUnsaved()) attempts.delete(form);
    location.assign(answer.location);
    return answer;
  }
  if ("reset" in form.dataset) form.reset();
  if (!isEditor || (await redraw(form, () => formState(form) === sent).catch(() => false))) {
    markSaved(form);
    form.dispatchEvent(new Event("redrawn", { bubbles: true }));
  }
  if (answer.toast) toast(answer.toast);
  form.closest("dialog")?.close();
  if (!sendsItself(form)) await refresh();
  return answer;
}

/** Whether a form was changed and sent again while it was under way, and so goes next. */
function isWantedAgain(form, sent, answer) {
  const events = whileBusy.get(form);
  if (!events.includes("submit")) return false;
  if (sendsItself(form)) return formState(form) !== sent;
  if ("editor" in form.dataset) return isUnsaved(form);
  // A second message, but neither a double press nor words that are still being typed.
  const isTyped = events.lastIndexOf("input") > events.lastIndexOf("reset");
  return isTyped && events.at(-1) === "submit" && !answer.location && !firstFault(form);
}

for (const type of ["input", "reset", "submit"]) {
  document.addEventListener(type, ({ target }) => whileBusy.get(target.closest("form"))?.push(type), true);
}

document.addEventListener("submit", async (event) => {
  const { target: form, submitter } = event;
  if (!("send" in form.dataset) || event.defaultPrevented) return;
  event.preventDefault();
  if (form.ariaBusy) return;
  clearErrors(form);
  const fault = firstFault(form);
  if (fault) return showError(form, fault);
  const question = submitter?.dataset.confirm ?? form.dataset.confirm;
  const sent = formState(form);
  let answer;
  form.ariaBusy = "true";
  whileBusy.set(form, []);
  try {
    answer = (!question || confirm(question)) && (await send(form, submitter));
  } catch (error) {
    showError(form, error);
    // A button that was refused most often stood for a state that has passed.
    if (error.status && form.matches(".inline")) await refresh();
  }
  form.ariaBusy = null;
  const again = answer && isWantedAgain(form, sent, answer);
  whileBusy.delete(form);
  if (again) return form.requestSubmit();
  if (!sendsItself(form)) return;
  if (!answer) form.reset();
  await refresh();
});

document.addEventListener("click", (event) => {
  const sends = event.target.closest("form[data-send] :is(button:not([type=button]), [role=switch])");
  if (sends && event.detail > 1) event.preventDefault();
}, true);

document.addEventListener("change", ({ target }) => {
  if ("sendOnChange" in target.dataset) target.form.requestSubmit();
});

document.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) event.target.form?.requestSubmit();
});

// A page that comes back from the browser's cache starts afresh.
addEventListener("pageshow", () => [...document.forms].forEach((form) => attempts.delete(form)));
