// The rows of holidays, and the warning about changes that are not saved.
const form = document.getElementById("editor");
const unsaved = document.getElementById("unsaved");

form.addEventListener("input", () => (unsaved.hidden = false));
document.addEventListener("sent", ({ target, detail }) => {
  if (target === form || detail?.location) unsaved.hidden = true;
});
addEventListener("beforeunload", (event) => {
  if (!unsaved.hidden) event.preventDefault();
});

// A browser cannot point at a wrong value inside a folded section.
form.addEventListener("invalid", ({ target }) => target.closest("details")?.toggleAttribute("open", true), true);

const add = document.getElementById("add-holiday");
add.addEventListener("click", () => {
  const row = document.getElementById("holiday").content.firstElementChild.cloneNode(true);
  document.getElementById("holidays").append(row);
  row.querySelector("input").focus();
});

form.addEventListener("click", ({ target }) => {
  const row = target.closest("[data-remove]")?.parentElement;
  if (!row) return;
  row.remove();
  add.focus();
  unsaved.hidden = false;
});
