// The file stays in the browser between the preview and the import, and is sent for each.
import { clearErrors, showError } from "../shell/forms.js";
import { load, request } from "../shell/requests.js";
import { toastOnNextPage } from "../shell/toast.js";

const source = document.getElementById("source");
const choice = document.getElementById("choice");
const { text, file, base_url } = source.elements;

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

onSubmit(source, async () => {
  choice.replaceChildren();
  const { maxMegabytes, tooLarge } = source.dataset;
  if (file.files[0]?.size > maxMegabytes * 2 ** 20) throw new Error(tooLarge);
  await load(choice, "/console/imports/preview", body([]));
  choice.querySelector("h2").focus();
});

onSubmit(choice, async () => {
  const answer = await (await request("/console/imports", body(new FormData(choice)))).json();
  toastOnNextPage(answer.toast);
  location.assign(answer.location);
});

function takeFile() {
  text.value = "";
  if (file.files.length) source.requestSubmit();
}

// What is imported must be what was shown.
source.addEventListener("input", () => choice.replaceChildren());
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
  if (target.id !== "filter") return;
  const wanted = target.value.toLowerCase();
  for (const row of choice.querySelectorAll("li")) row.hidden = !row.textContent.toLowerCase().includes(wanted);
});

choice.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && event.target.id === "filter") event.preventDefault();
});

choice.addEventListener("click", ({ target }) => {
  if (target.id !== "tick") return;
  const boxes = [...choice.querySelectorAll("li:not([hidden]) input")];
  const ticked = boxes.some((box) => !box.checked);
  for (const box of boxes) box.checked = ticked;
});
