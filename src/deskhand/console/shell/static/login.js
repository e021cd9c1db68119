// Keeps a page working when its login has ended, or another tab has signed in anew.
import { clearErrors, showError } from "./errors.js";

const BY_SCRIPT = { "X-Requested-With": "fetch" };
const meta = document.querySelector("meta[name=csrf]");
const template = document.getElementById("login-ended");
const [notice, dialog] = template?.content.cloneNode(true).children ?? [];

export const csrfToken = () => meta.content;

/** Takes up the browser's present login, if it is that of the person whom this page was made for. */
async function resume() {
  const response = await fetch("/console/login", { headers: BY_SCRIPT }).catch(() => null);
  if (!response?.ok && response?.status !== 401) return false;
  const login = await response.json();
  if (String(login.staff_id) !== template.dataset.staff) {
    if (!notice.isConnected) document.body.append(notice, dialog);
    return false;
  }
  meta.content = login.csrf;
  if (notice.isConnected) {
    dialog.close("resumed");
    dialog.querySelector("form").reset();
    for (const each of [notice, dialog]) each.remove();
    document.dispatchEvent(new Event("signed-in"));
  }
  return true;
}

/** Resolves to whether a request is worth repeating. With `ask`, it waits for the user to sign in. */
export async function renewLogin(ask) {
  if (!template) return false;
  if (await resume()) return true;
  if (!ask || !dialog.isConnected) return false;
  dialog.returnValue = "";
  dialog.showModal();
  await new Promise((closed) => dialog.addEventListener("close", closed, { once: true }));
  return dialog.returnValue === "resumed";
}

async function signIn(event) {
  event.preventDefault();
  const form = event.target;
  clearErrors(form);
  const body = new URLSearchParams(new FormData(form));
  const { detail: message, field } = await fetch("/console/sign-in", { method: "POST", body, headers: BY_SCRIPT })
    .then((response) => response.json())
    .catch(() => ({ detail: document.body.dataset.offline }));
  if (message || !(await resume())) showError(form, { message: message ?? form.dataset.other, field });
}

dialog?.addEventListener("submit", signIn);
notice?.querySelector("button").addEventListener("click", () => renewLogin(true));
for (const name of ["focus", "visibilitychange"]) addEventListener(name, () => notice?.isConnected && resume());
