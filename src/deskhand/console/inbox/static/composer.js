// Runs the reply box. A draft survives moving to another conversation, and is sent only once.
import { Attachments } from "./attachments.js";

const form = document.querySelector(".composer");
const key = form && `draft:${form.dataset.staff}:${form.getAttribute("action")}`;

function keepDrafts() {
  const { text, kind, client_id: id } = form.elements;
  const attachments = new Attachments(form);
  let tried; // what was last sent under the id, with no answer so far
  let triedFiles = [];

  function save() {
    if (!text.value) return dropDraft();
    sessionStorage.setItem(key, JSON.stringify({ text: text.value, kind: kind.value, id: id.value, tried }));
  }

  const saved = JSON.parse(sessionStorage.getItem(key));
  if (saved) ({ text: text.value, kind: kind.value, id: id.value, tried } = saved);
  form.addEventListener("input", save);
  form.addEventListener("submit", () => {
    if (form.ariaBusy) return;
    // Trying again repeats the id. Changed content is a new message, which must not be dropped.
    triedFiles = attachments.files;
    const files = JSON.stringify(triedFiles.map((each) => [each.name, each.size, each.lastModified]));
    const isRepeat = tried?.text === text.value && tried.kind === kind.value && tried.files === files;
    if (!isRepeat) id.value = crypto.getRandomValues(new Uint32Array(4)).join("-");
    tried = { text: text.value, kind: kind.value, files };
    save();
  });
  form.addEventListener("sent", () => {
    if (text.value.startsWith(tried.text)) text.value = text.value.slice(tried.text.length);
    attachments.remove(triedFiles);
    tried = undefined;
    save();
    text.focus();
    document.querySelector("live-transcript")?.update({ toEnd: true });
  });
}

export function dropDraft() {
  sessionStorage.removeItem(key);
}

export function compose(kind) {
  if (!form) return;
  form.querySelector(`[name=kind][value=${kind}]`).click();
  form.elements.text.focus();
}

if (form) keepDrafts();
