// Uploads dropped or chosen files one after another. Each has a row until it is accepted.
import { submit } from "../shell/forms.js";
import { Refusal, refresh, withProgress } from "../shell/requests.js";

const drop = document.getElementById("drop");
const picker = drop.querySelector("input");
const uploads = document.getElementById("uploads");
let queue = Promise.resolve();

async function send(row, file) {
  if (file.size > picker.dataset.megabytes * 2 ** 20) throw new Refusal({ detail: picker.dataset.tooLarge }, 413);
  const body = new FormData(row);
  body.set("file", file);
  const cancel = new AbortController();
  row.querySelector(".quiet").addEventListener("click", () => cancel.abort());
  await submit(row, "/console/knowledge", body, { send: withProgress(row.querySelector("progress"), cancel.signal) });
}

function show(row, { sending = false, describing = false, retrying = false, error = "" }) {
  row.querySelector("progress").hidden = !sending;
  row.querySelector(".describe").hidden = !describing;
  row.querySelector(".retry").hidden = !retrying;
  Object.assign(row.querySelector(".error"), { hidden: !error, textContent: error });
}

function enqueue(row, file) {
  show(row, { sending: true });
  queue = queue.then(async () => {
    if (!row.isConnected) return;
    try {
      await send(row, file);
    } catch ({ message, field, status }) {
      const describing = field === "description" || Boolean(row.elements.description.value);
      return show(row, { error: message, describing, retrying: !describing && (!status || status === 401 || status >= 500) });
    }
    row.dispatchEvent(new CustomEvent("sent", { bubbles: true, detail: {} }));
    await refresh();
    row.remove();
  });
}

function add(file) {
  const row = document.getElementById("upload").content.firstElementChild.cloneNode(true);
  row.querySelector("strong").textContent = file.name;
  row.querySelector(".quiet").addEventListener("click", () => row.remove());
  row.addEventListener("submit", (event) => {
    event.preventDefault();
    enqueue(row, file);
  });
  uploads.append(row);
  if (/\.(png|jpe?g|webp)$/i.test(file.name)) show(row, { describing: true });
  else enqueue(row, file);
}

picker.addEventListener("change", () => {
  [...picker.files].forEach(add);
  picker.value = "";
});

// The whole page takes files, so that a near miss does not open one in the browser.
for (const name of ["dragover", "dragleave", "drop"]) {
  document.addEventListener(name, (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    drop.classList.toggle("over", name === "dragover");
    if (name === "drop") [...event.dataTransfer.files].forEach(add);
  });
}

addEventListener("beforeunload", (event) => {
  if (uploads.querySelector(":is(progress, .describe):not([hidden])")) event.preventDefault();
});
