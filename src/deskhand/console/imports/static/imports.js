// Runs the import page. The file stays in the browser, and is sent for the preview and for the import.
import { clearErrors, showError } from "../shell/errors.js";
import { fieldsOf, submit } from "../shell/forms.js";
import { request } from "../shell/requests.js";
import { toastOnNextPage } from "../shell/toast.js";

const source = document.getElementById("source");
const choice = document.getElementById("choice");
const { text, file, base_url } = source.elements;
let newest;
let imported = false;

function body(fields) {
  const form = new URLSearchParams([...fields, ["base_url", base_url.value]]);
  return new Blob([`${form}\n`, file.files[0] ?? text.value]);
}

function onSubmit(form, work) {
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    if (form.ariaBusy) return;
    clearErrors(form);
    form.ariaBusy = "true";
    await work().catch((error) => showError(form, error));
    form.ariaBusy = null;
  });
}

const ticked = (rows) => choice.querySelectorAll(`${rows} [name=only]:checked`).length;

/** What the filter hides is not imported, and keeps its tick for when it is shown again. */
function showChoice() {
  const button = document.getElementById("import");
  if (!button) return;
  const wanted = document.getElementById("filter")?.value.trim().toLowerCase() ?? "";
  const rows = [...choice.querySelectorAll("[data-search]")];
  for (const row of rows) {
    row.hidden = !row.dataset.search.toLowerCase().includes(wanted);
    for (const box of row.querySelectorAll("input")) box.disabled = row.hidden;
  }
  document.getElementById("no-match").hidden = rows.some((row) => !row.hidden);
  const [count, hidden] = [ticked("li:not([hidden])"), ticked("li[hidden]")];
  button.textContent = count === 1 ? button.dataset.one : button.dataset.many.replace("{count}", count);
  button.disabled = !count;
  const note = document.getElementById("left-out");
  note.textContent = hidden ? note.dataset.text.replace("{count}", hidden) : "";
}

onSubmit(source, async () => {
  forget();
  const ticket = newest;
  const { maxMegabytes, tooLarge } = source.dataset;
  if (file.files[0]?.size > maxMegabytes * 2 ** 20) throw new Error(tooLarge);
  const html = await (await request("/console/imports/preview", body([]), { waitForLogin: true })).text();
  if (ticket !== newest) return;
  choice.innerHTML = html;
  showChoice();
  choice.querySelector("h2").focus();
});

onSubmit(choice, async () => {
  const fields = fieldsOf(choice);
  const send = (url, options) => fetch(url, { ...options, body: body(fields) });
  const answer = await submit(choice, "/console/imports", fields, { send });
  if (!answer) return;
  imported = true;
  toastOnNextPage(answer.toast);
  location.assign(answer.location);
});

/** What is imported must be what was shown, so a preview goes when its source changes. */
function forget() {
  newest = {};
  choice.replaceChildren();
}

function takeFile() {
  forget();
  text.value = "";
  if (file.files.length) source.requestSubmit();
}

addEventListener("beforeunload", (event) => {
  if (!imported && text.value.trim()) event.preventDefault();
});

source.addEventListener("input", forget);
text.addEventListener("input", () => (file.value = ""));
file.addEventListener("change", takeFile);
document.addEventListener("dragover", (event) => event.preventDefault());
document.addEventListener("drop", (event) => {
  if (!event.dataTransfer.files.length) return;
  event.preventDefault();
  file.files = event.dataTransfer.files;
  takeFile();
});

choice.addEventListener("input", ({ target }) => {
  if (target.name === "overwrite" && target.checked) target.closest("li").querySelector("[name=only]").checked = true;
  showChoice();
});

choice.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && event.target.id === "filter") event.preventDefault();
});

choice.addEventListener("click", ({ target }) => {
  if (target.id !== "tick") return;
  const boxes = [...choice.querySelectorAll("li:not([hidden]) [name=only]")];
  const all = boxes.some((box) => !box.checked);
  for (const box of boxes) box.checked = all;
  showChoice();
});
