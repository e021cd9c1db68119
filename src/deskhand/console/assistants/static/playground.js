// Runs the playground's chat beside the editor. The conversation outlives a reload of this tab.
import "../inbox/transcript.js";
import { load, request } from "../shell/requests.js";
import { toast } from "../shell/toast.js";

const [trial, before, who, restart] = ["trial", "before-trial", "who", "restart"].map((id) => document.getElementById(id));
const { form } = who;
const { text } = form.elements;
const address = form.getAttribute("action");

async function show(conversation) {
  if (conversation) sessionStorage.setItem(address, conversation);
  else sessionStorage.removeItem(address);
  form.setAttribute("action", conversation ? `${address}?conversation=${conversation}` : address);
  trial.hidden = restart.hidden = !conversation;
  before.hidden = who.hidden = Boolean(conversation);
  if (conversation) await load(trial, `${address}/${conversation}`);
  else trial.replaceChildren();
}

let sending;
form.addEventListener("submit", () => form.ariaBusy || (sending = text.value));
form.addEventListener("sent", ({ detail }) => {
  // What was typed meanwhile stays.
  if (text.value.startsWith(sending)) text.value = text.value.slice(sending.length);
  const transcript = trial.querySelector("live-transcript");
  if (transcript) transcript.update({ toEnd: true });
  else show(detail.conversation).catch((error) => toast(error.message, "bad"));
});

text.addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
  event.preventDefault();
  form.requestSubmit();
});

restart.addEventListener("click", () => {
  request(`${address}/${sessionStorage.getItem(address)}/end`, "").catch((error) => toast(error.message, "bad"));
  show(null);
  text.focus();
});

trial.addEventListener("updated", () => load(document.getElementById("trial-state")).catch(() => {}));
trial.addEventListener("erased", () => show(null));

show(sessionStorage.getItem(address)).catch((error) => (error.status === 404 ? show(null) : toast(error.message, "bad")));
