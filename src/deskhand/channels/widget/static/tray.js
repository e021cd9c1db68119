// The files that the visitor has attached and not yet sent: by the button, by pasting, or by dropping.
import { isolated } from "./bidi.js";
import * as blobs from "./blobs.js";
import { icon, make, part, randomId, settings } from "./dom.js";
import { describe, formatSize, picture } from "./files.js";
import { say, withLabel } from "./language.js";
import { notify } from "./notices.js";

const { limits } = settings;
const [tray, picker, box] = ["tray", "picker", "text"].map(part);
let files = []; // each has `id`, `name`, `type` and `size`

export const read = () => files;
export const withContent = (file) => ({ ...file, load: () => blobs.load(file.id) });
export const refuse = (key, { name }) => notify(key, () => ({ name: isolated(name), size: formatSize(limits.fileBytes) }));

export function write(next = []) {
  files = next;
  part("attached").textContent = "";
  const chips = new Map([...tray.children].map((each) => [each.dataset.id, each]));
  tray.replaceChildren(...files.map((file) => chips.get(file.id) ?? chip(file)));
}

/** Says so if these are more than one message can carry. */
export function exceedLimits(some) {
  const bytes = some.reduce((sum, { size }) => sum + size, 0);
  if (some.length > limits.files) notify("too_many_files", () => ({ count: limits.files }));
  else if (bytes > limits.totalBytes) notify("message_too_large", () => ({ size: formatSize(limits.totalBytes) }));
  else return false;
  return true;
}

function change(next) {
  write(next);
  tray.dispatchEvent(new Event("change"));
}

const remove = ({ id }) => change(files.filter((each) => each.id !== id));

function chip(file) {
  const sign = make("span", { className: "sign" }, icon("file"));
  const button = withLabel(make("button", { type: "button" }, icon("close")), "remove", { name: isolated(file.name) });
  const item = make("li", { className: "file" }, sign, describe(file), button);
  item.dataset.id = file.id;
  button.onclick = () => {
    const neighbour = (item.nextElementSibling ?? item.previousElementSibling)?.lastElementChild;
    notify(null);
    remove(file);
    (neighbour ?? part("attach")).focus();
  };
  picture(withContent(file)).then((image) => image && sign.replaceChildren(image));
  blobs.load(file.id).then((blob) => {
    if (blob || !item.isConnected) return;
    remove(file);
    refuse("file_unreadable", file);
  });
  return item;
}

/** Attaches those that fit, and says why another does not. */
function attach(chosen) {
  const added = [];
  notify(null);
  for (const each of chosen) {
    const file = { id: `${Date.now()}-${randomId()}`, name: each.name, type: each.type, size: each.size };
    if (!file.size) refuse("file_empty", file);
    else if (file.size > limits.fileBytes) refuse("file_too_large", file);
    else if (!exceedLimits([...files, ...added, file])) {
      blobs.keep(file.id, each);
      added.push(file);
    }
  }
  if (!added.length) return;
  change([...files, ...added]);
  tray.scrollTop = tray.scrollHeight;
  part("attached").textContent = say("attached", { name: added.map(({ name }) => name).join(", ") });
  // On a phone, the keyboard would cover the files.
  if (!matchMedia("(pointer: coarse)").matches) box.focus();
}

part("attach").addEventListener("click", () => picker.click());
picker.addEventListener("change", () => {
  attach([...picker.files]);
  picker.value = ""; // so that the same file can be chosen again
});

addEventListener("paste", (event) => {
  const { files: pasted, types } = event.clipboardData;
  // Word and Excel put a picture of the copied text beside it.
  const isText = types.includes("text/html") && event.clipboardData.getData("text/plain").trim();
  if (!pasted.length || (isText && !/^\s*(https?|data|file):\S+\s*$/.test(isText))) return;
  event.preventDefault();
  attach([...pasted]);
});

const carriesFiles = (event) => event.dataTransfer.types.includes("Files");
for (const type of ["dragenter", "dragover"]) {
  addEventListener(type, (event) => {
    if (!carriesFiles(event)) return;
    event.preventDefault();
    part("drop").hidden = false;
  });
}
// The overlay covers the whole frame, so leaving it means leaving the chat.
part("drop").addEventListener("dragleave", () => (part("drop").hidden = true));
part("drop").addEventListener("pointermove", () => (part("drop").hidden = true));
addEventListener("drop", (event) => {
  part("drop").hidden = true;
  if (!carriesFiles(event)) return;
  event.preventDefault();
  const items = [...event.dataTransfer.items].filter(({ kind }) => kind === "file");
  const folders = items.filter((item) => item.webkitGetAsEntry()?.isDirectory);
  attach(items.filter((item) => !folders.includes(item)).map((item) => item.getAsFile()));
  if (folders.length) refuse("folder", folders[0].getAsFile());
});
