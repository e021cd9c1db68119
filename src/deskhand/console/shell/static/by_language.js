// Adds and removes the languages of a text for customers. See by_language.html.
const parts = document.getElementById("language-parts");
const controlOf = (wording) => wording.querySelector("textarea, input:not([type=hidden])");
let added = 0;

function addPicker(wording, language, isFirst) {
  const picker = parts.content.querySelector("select").cloneNode(true);
  if (!isFirst) picker.options[0].remove();
  picker.name = `${controlOf(wording).name}@language`;
  picker.value = language;
  wording.append(picker);
  follow(picker);
  return picker;
}

/** Tells screen readers, and the server's errors, which language a control holds. */
function follow(picker) {
  const [wording, text] = [picker.closest(".wording"), picker.closest(".by-language")];
  controlOf(wording).dataset.field = `${text.dataset.group}.${picker.value}`;
  if (wording.previousElementSibling) controlOf(wording).ariaLabel = `${text.dataset.label} · ${picker.selectedOptions[0].text}`;
}

function addLanguage(text) {
  const first = text.querySelector(".wording");
  if ("fill" in text.dataset) controlOf(first).value ||= controlOf(first).placeholder;
  const own = first.querySelector("select") ?? addPicker(first, parts.dataset.first, true);
  own.value ||= parts.dataset.first;
  follow(own);
  const wording = Object.assign(document.createElement("div"), { className: "wording" });
  const name = `${text.dataset.group}@${++added}`;
  const member = Object.assign(document.createElement("input"), { type: "hidden", name: `${text.dataset.group}@more`, value: name });
  member.dataset.member = "";
  wording.append(member, first.querySelector(".field").cloneNode(true));
  wording.querySelector(".error")?.remove();
  Object.assign(controlOf(wording), { name, value: "", placeholder: "", ariaInvalid: null });
  text.querySelector(".below").before(wording);
  const taken = [...text.querySelectorAll("select")].map(({ value }) => value);
  const free = [...parts.content.querySelectorAll("option")].find(({ value }) => value && !taken.includes(value));
  addPicker(wording, free.value, false).focus();
  wording.append(parts.content.querySelector("button").cloneNode(true));
}

function removeLanguage(wording) {
  const text = wording.parentElement;
  wording.remove();
  // What is left is a plain text again.
  if (text.querySelectorAll(".wording").length === 1) text.querySelector("select").remove();
  text.querySelector("[data-add-language]").focus();
}

document.addEventListener("click", ({ target }) => {
  const text = target.closest(".by-language");
  if (target.closest("[data-add-language]")) addLanguage(text);
  else if (target.closest("[data-remove-language]")) removeLanguage(target.closest(".wording"));
  else return;
  text.dispatchEvent(new Event("input", { bubbles: true }));
});

document.addEventListener("input", ({ target }) => {
  if (target.matches(".text-language")) follow(target);
});
