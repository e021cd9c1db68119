// Fetches a suggested reply. It goes into an empty reply box, and never replaces what staff typed.
import { request } from "../shell/requests.js";
import { compose } from "./composer.js";

const button = document.getElementById("suggest");
const panel = document.getElementById("suggestion");
const part = (selector) => panel.querySelector(selector);
let awaited; // stands for the request whose answer is still wanted
let inserted; // a suggestion that nobody has edited gives way to the next

function show(state, message = part("[role=status]").dataset[state]) {
  panel.hidden = false;
  panel.dataset.state = state;
  part("[role=status]").textContent = message;
  part(".offer").hidden = state !== "offered";
  button.ariaDisabled = state === "drafting" ? "true" : null;
}

function close() {
  awaited = undefined;
  panel.hidden = true;
  button.ariaDisabled = null;
  part(".details").replaceChildren();
}

function write(text) {
  const { form } = button;
  const focused = document.activeElement;
  compose("reply");
  const box = form.elements.text;
  box.value = text;
  box.dispatchEvent(new Event("input", { bubbles: true }));
  if (focused !== document.body && !form.contains(focused)) focused.focus();
  show("inserted");
}

function receive({ text, details }) {
  part(".details").innerHTML = details;
  const typed = button.form.elements.text.value;
  if (!typed.trim() || typed === inserted) return write((inserted = text));
  part("blockquote").textContent = text;
  show("offered");
}

export async function suggest() {
  if (!button?.isConnected || awaited) return;
  const ticket = (awaited = {});
  show("drafting");
  try {
    const answer = await (await request(panel.dataset.url, "", { waitForLogin: true })).json();
    if (awaited === ticket) receive(answer);
  } catch ({ message }) {
    if (awaited === ticket) show("failed", message);
  }
  if (awaited === ticket) awaited = undefined;
}

if (button) {
  button.addEventListener("click", suggest);
  button.form.addEventListener("sent", () => button.form.elements.kind.value === "reply" && close());
  part(".offer button").addEventListener("click", () => {
    write(`${button.form.elements.text.value.trimEnd()}\n\n${part("blockquote").textContent}`.trimStart());
  });
  part(".dismiss").addEventListener("click", () => {
    close();
    button.form.elements.text.focus();
  });
}
