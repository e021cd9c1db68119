// Shows files: an image as a picture that can be enlarged, and anything else as a download.
import { isolated } from "./bidi.js";
import { icon, make, part } from "./dom.js";
import { locale, say, withLabel, worded } from "./language.js";
import { notify } from "./notices.js";
import { tell } from "./page.js";

// A blob's address has our origin, so it only ever gets a type that cannot run a script.
const IMAGE = /^image\/(png|jpeg|webp|gif|avif|bmp|heic|heif)$/;
const viewer = part("viewer");
const addresses = new WeakMap(); // by blob
let viewed;

export function formatSize(bytes) {
  const [unit, size] = bytes < 1000 * 1024 ? ["kilobyte", Math.ceil(bytes / 1024)] : ["megabyte", bytes / 1024 ** 2];
  return size.toLocaleString(locale(), { style: "unit", unit, maximumFractionDigits: 1 });
}

const release = new FinalizationRegistry((address) => URL.revokeObjectURL(address));

/** An address for the blob, which lasts as long as the blob is in use. */
function addressOf(blob, type) {
  if (!addresses.has(blob)) {
    addresses.set(blob, URL.createObjectURL(new Blob([blob], { type: IMAGE.test(type) ? type : "application/octet-stream" })));
    release.register(blob, addresses.get(blob));
  }
  return addresses.get(blob);
}

const nameOf = ({ name, type }) => name ?? say(IMAGE.test(type) ? "image" : "file");
const named = (element, key, file) => withLabel(element, key, { name: isolated(nameOf(file)) });

/** Resolves to the file as an image, or to nothing if this browser cannot show it. */
export async function picture(file) {
  const blob = IMAGE.test(file.type) && (await file.load().catch(() => {}));
  if (!blob) return;
  const image = make("img", { src: addressOf(blob, file.type), alt: "", draggable: false });
  return new Promise((resolve) => Object.assign(image, { onload: () => resolve(image), onerror: () => resolve() }));
}

/** A file's name and size. The name is cut in the middle, so that its ending shows. */
export function describe(file) {
  const [, stem, ending] = nameOf(file).match(/^(.+?)(\.\w{1,5})?$/s) ?? [, ""];
  const name = make("b", { title: nameOf(file) }, make("bdi", {}, stem), make("span", {}, ending ?? ""));
  const size = file.size ? [worded(make("small"), () => ({ textContent: formatSize(file.size) }))] : [];
  return make("span", { className: "about" }, name, " ", ...size);
}

async function save(file, button) {
  if (button.ariaBusy) return;
  button.ariaBusy = "true";
  try {
    make("a", { href: addressOf(await file.load(), file.type), download: nameOf(file) }).click();
  } catch {
    notify("download_failed");
  }
  button.ariaBusy = null;
}

function download(file) {
  const button = make("button", { type: "button", className: "file", onclick: () => save(file, button) });
  button.append(make("span", { className: "sign" }, icon("download")), describe(file));
  // The label holds the visible words as they stand, which voice control goes by.
  const size = () => (file.size ? ` ${formatSize(file.size)}` : "");
  return worded(button, () => ({ ariaLabel: say("download", { name: isolated(nameOf(file) + size()) }) }));
}

// A closed chat, and the far end of a long one, fetch nothing.
const nearby = new IntersectionObserver((entries) => {
  for (const { target, isIntersecting } of entries) {
    if (!isIntersecting) continue;
    nearby.unobserve(target);
    target.dispatchEvent(new Event("near"));
  }
}, { root: part("scroller"), rootMargin: "400px" });

/** Its box has its height from the start, so that nothing moves when the image arrives. */
function thumbnail(file) {
  const button = named(make("button", { type: "button", className: "picture" }), "enlarge", file);
  button.addEventListener("near", async () => {
    const image = await picture(file);
    if (!image) return button.replaceWith(download(file));
    button.append(image);
    button.onclick = () => enlarge(file, image);
  });
  nearby.observe(button);
  return button;
}

/** Each file has `name`, `type` and `size`, and either `load` or the `url` of another server. */
export function showFiles(files) {
  const shown = files.map((file) => {
    if (file.load) return IMAGE.test(file.type) ? thumbnail(file) : download(file);
    const link = { className: "file", href: file.url, target: "_blank", rel: "noopener noreferrer" };
    return make("a", link, make("span", { className: "sign" }, icon("file")), describe(file));
  });
  const several = shown.filter((each) => each.matches(".picture")).length > 1;
  return make("div", { className: several ? "files several" : "files" }, ...shown);
}

function enlarge(file, image) {
  viewed = file;
  part("viewed").textContent = nameOf(file);
  named(part("save"), "download", file);
  viewer.lastElementChild.replaceChildren(make("img", { src: image.src, alt: nameOf(file) }));
  // The frame grows to fill the window. The chat behind keeps its size, and so its scroll position.
  const { width, height } = document.body.getBoundingClientRect();
  Object.assign(document.body.style, { width: `${width}px`, height: `${height}px` });
  viewer.showModal();
  part("leave").focus();
  tell("fill", { fill: true });
}

export const closeViewer = () => viewer.close();

part("save").addEventListener("click", () => save(viewed, part("save")));
part("leave").addEventListener("click", closeViewer);
viewer.addEventListener("click", ({ target }) => target.matches("figure") && closeViewer());
viewer.addEventListener("close", () => {
  viewer.lastElementChild.replaceChildren();
  tell("fill", { fill: false });
  // By then the frame has its old size again.
  setTimeout(() => viewer.open || Object.assign(document.body.style, { width: "", height: "" }), 300);
});
