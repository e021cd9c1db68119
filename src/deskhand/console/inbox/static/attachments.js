// Holds the files of a reply. They come by the button, by paste or by drop, and show as chips.
import { clearErrors, showError } from "../shell/errors.js";

const MEGABYTE = 2 ** 20;

function formatSize(bytes) {
  const [amount, unit] = bytes < MEGABYTE ? [Math.ceil(bytes / 1024), "KB"] : [bytes / MEGABYTE, "MB"];
  return `${amount.toLocaleString(document.documentElement.lang, { maximumFractionDigits: 1 })} ${unit}`;
}

export class Attachments {
  #form;
  #picker;
  #chips;
  #button;
  #files = [];

  constructor(form) {
    this.#form = form;
    this.#picker = form.elements.file;
    this.#chips = form.querySelector(".chips");
    this.#button = form.querySelector(".attach");
    this.#button.onclick = () => this.#refuse(this.#obstacle()) || this.#picker.click();
    this.#picker.onchange = () => this.#add(this.#picker.files);
    form.addEventListener("change", ({ target }) => target.name === "kind" && this.#show());
    form.addEventListener("paste", (event) => this.#paste(event));
    // The whole page takes files, so that a near miss does not open one in the browser.
    for (const name of ["dragover", "dragleave", "drop"]) document.addEventListener(name, (event) => this.#drag(event));
    // Unlike its text, a draft's files do not outlive the page.
    addEventListener("beforeunload", (event) => form.isConnected && this.#files.length && event.preventDefault());
  }

  /** The files that would be sent now. While a note is written, they wait for the reply. */
  get files() {
    return this.#isNote ? [] : this.#files;
  }

  remove(files) {
    this.#files = this.#files.filter((each) => !files.includes(each));
    this.#show();
  }

  get #isNote() {
    return this.#form.elements.kind.value === "note";
  }

  #paste(event) {
    const { files, types } = event.clipboardData;
    // Office programs add a picture of the text that was copied.
    if (!files.length || (types.includes("text/plain") && types.includes("text/html"))) return;
    event.preventDefault();
    this.#add(files);
  }

  #drag(event) {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    this.#form.classList.toggle("over", event.type === "dragover" && !this.#obstacle());
    if (event.type === "drop") this.#add(event.dataTransfer.files);
  }

  #add(files) {
    let problem = this.#obstacle();
    for (const file of problem ? [] : [...files]) {
      const cause = this.#limitBrokenBy(file);
      if (cause) problem ??= `\u2068${file.name}\u2069: ${cause}`;
      else this.#files = [...this.#files, file];
    }
    this.#show();
    this.#refuse(problem);
    this.#form.elements.text.focus();
  }

  #obstacle() {
    return this.#isNote ? this.#picker.dataset.notInNotes : this.#picker.dataset.unavailable;
  }

  #limitBrokenBy(file) {
    const { maxFiles, maxBytes, maxTotal, tooMany, tooLarge, empty } = this.#picker.dataset;
    const total = this.#files.reduce((sum, each) => sum + each.size, file.size);
    if (!file.size) return empty;
    if (file.size > maxBytes || total > maxTotal) return tooLarge;
    if (this.#files.length >= maxFiles) return tooMany;
  }

  #refuse(message) {
    clearErrors(this.#form);
    if (message) showError(this.#form, { message, field: "file" });
    return Boolean(message);
  }

  #show() {
    const transfer = new DataTransfer();
    for (const file of this.files) transfer.items.add(file);
    this.#picker.files = transfer.files;
    this.#form.enctype = this.files.length ? "multipart/form-data" : "application/x-www-form-urlencoded";
    this.#form.elements.text.required = !this.files.length;
    this.#chips.replaceChildren(...this.files.map((file) => this.#chip(file)));
  }

  #chip(file) {
    const chip = document.getElementById("chip").content.firstElementChild.cloneNode(true);
    const button = chip.querySelector("button");
    Object.assign(chip.querySelector("bdi"), { textContent: file.name, title: file.name });
    chip.querySelector(".muted").textContent = formatSize(file.size);
    button.ariaLabel = button.ariaLabel.replace("{name}", () => file.name);
    button.onclick = () => {
      if (this.#form.ariaBusy) return; // it is on its way
      this.remove([file]);
      this.#refuse();
      this.#button.focus();
    };
    return chip;
  }
}
