// Sends each `data-send` form without leaving the page, so that an error loses nothing typed.
import { refresh, request } from "./requests.js";
import { toast, toastOnNextPage } from "./toast.js";

export function clearErrors(form) {
  form.querySelectorAll(".error[data-shown]").forEach((each) => each.remove());
  for (const control of form.querySelectorAll("[aria-invalid]")) {
    control.removeAttribute("aria-invalid");
    control.removeAttribute("aria-describedby");
  }
}

/** For the field "a.b.c", the control or `data-field` named "a.b.c", or else "a.b", or else "a". */
function placeOf(form, field) {
  for (const parts = field?.split(".") ?? []; parts.length; parts.pop()) {
    const name = CSS.escape(parts.join("."));
    const place = form.querySelector(`[name="${name}"]:not([type=hidden]), [data-field="${name}"]`);
    if (place) return place;
  }
}

export function showError(form, { message, field }) {
  const place = placeOf(form, field);
  if (!place && form.matches(".inline")) return toast(message, "bad");
  const line = Object.assign(document.createElement("p"), {
    className: place ? "error" : "error notice bad", id: "form-error", role: "alert", textContent: message,
  });
  line.dataset.shown = "";
  for (let part = place; part; part = part.parentElement) if (part.matches("details")) part.open = true;
  if (place) {
    (place.closest("label") ?? place).after(line);
    place.ariaInvalid = "true";
    place.setAttribute("aria-describedby", line.id);
    place.focus();
  } else {
    form.prepend(line);
  }
  line.scrollIntoView({ block: "nearest" });
}

export function fieldsOf(form, submitter) {
  const fields = new FormData(form, submitter);
  return form.enctype === "multipart/form-data" ? fields : new URLSearchParams(fields);
}

/** The server's answer, or nothing if it had a question and the user said no. */
async function post(url, fields) {
  try {
    return await (await request(url, fields)).json();
  } catch (error) {
    if (!error.isQuestion) throw error;
    if (!confirm(error.message)) return;
    fields.set("confirmed", "");
    return post(url, fields);
  }
}

async function send(form, submitter) {
  const url = submitter?.getAttribute("formaction") ?? form.getAttribute("action");
  const answer = await post(url, fieldsOf(form, submitter));
  if (!answer) return;
  form.dispatchEvent(new CustomEvent("sent", { bubbles: true, detail: answer }));
  if (answer.location) {
    if (answer.toast) toastOnNextPage(answer.toast);
    return location.assign(answer.location);
  }
  if (answer.toast) toast(answer.toast);
  if ("reset" in form.dataset) form.reset();
  form.closest("dialog")?.close();
  await refresh();
}

document.addEventListener("submit", async (event) => {
  const { target: form, submitter } = event;
  if (!("send" in form.dataset) || event.defaultPrevented) return;
  event.preventDefault();
  const question = submitter?.dataset.confirm ?? form.dataset.confirm;
  if (form.ariaBusy) return;
  if (question && !confirm(question)) {
    if (form.querySelector("[data-send-on-change]")) form.reset();
    return;
  }
  clearErrors(form);
  form.ariaBusy = "true";
  try {
    await send(form, submitter);
  } catch (error) {
    if (form.querySelector("[data-send-on-change]")) form.reset();
    showError(form, error);
  } finally {
    form.ariaBusy = null;
  }
});

document.addEventListener("change", ({ target }) => {
  if ("sendOnChange" in target.dataset) target.form.requestSubmit();
});

document.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) event.target.form?.requestSubmit();
});
