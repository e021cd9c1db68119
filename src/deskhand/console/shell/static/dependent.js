// Shows a part with `data-when` only while that field has one of the values in `data-is`.
export const applies = (part) => part.dataset.is.split(" ").includes(part.closest("form").elements[part.dataset.when].value);

/** One that holds an error was revealed, and stays until its field is changed. */
function update({ target } = {}) {
  for (const part of document.querySelectorAll("[data-when]")) {
    if (target?.name === part.dataset.when) delete part.dataset.revealed;
    part.hidden = !("revealed" in part.dataset) && !applies(part);
  }
}

for (const name of ["input", "loaded", "redrawn"]) document.addEventListener(name, update, true);
update();
