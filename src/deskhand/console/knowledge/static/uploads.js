// Uploads dropped or chosen files one after another. Each has a row until it is accepted.
import { refresh } from "../shell/requests.js";

const drop = document.getElementById("drop");
const picker = drop.querySelector("input");
const uploads = document.getElementById("uploads");
let queue = Promise.resolve();

/** Gives the problem, if any. Unlike fetch, XMLHttpRequest tells how far an upload has come. */
function send(row, file) {
  if (file.size > picker.dataset.megabytes * 2 ** 20) return { detail: picker.dataset.tooLarge };
  const body = new FormData(row);
  body.set("file", file);
  const request = Object.assign(new XMLHttpRequest(), { responseType: "json" });
  request.open("POST", "/console/knowledge");
  request.setRequestHeader("X-Requested-With", "fetch");
  request.setRequestHeader("X-CSRF-Token", document.querySelector("meta[name=csrf]").content);
  request.upload.onprogress = ({ loaded, total }) => (row.querySelector("progress").value = loaded / total);
  row.querySelector(".quiet").addEventListener("click", () => request.abort());
  return new Promise((resolve) => {
    const offline = { detail: document.body.dataset.offline };
    request.onloadend = () => resolve(request.status === 200 ? null : request.response ?? offline);
    request.send(body);
  });
}

function show(row, { sending = false, describing = false, error = "" }) {
  row.querySelector("progress").hidden = !sending;
  row.querySelector(".describe").hidden = !describing;
  Object.assign(row.querySelector(".error"), { hidden: !error, textContent: error });
}

function enqueue(row, file) {
  show(row, { sending: true });
  queue = queue.then(async () => {
    if (!row.isConnected) return;
    const problem = await send(row, file);
    if (problem) {
      const describing = problem.field === "description" || Boolean(row.elements.description.value);
      return show(row, { error: problem.detail, describing });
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
  if (uploads.querySelector("progress:not([hidden])")) event.preventDefault();
});
