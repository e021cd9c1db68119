// Adds and removes the rows of holidays in the assistant editor.
const form = document.getElementById("editor");
let addedRows = 0;

form.addEventListener("click", ({ target }) => {
  if (target.closest("#add-holiday")) {
    const row = document.getElementById("holiday").content.firstElementChild.cloneNode(true);
    addedRows++;
    for (const input of row.querySelectorAll("input")) input.name = input.name.replace("ROW", `added${addedRows}`);
    document.getElementById("holidays").append(row);
    row.querySelector("input").focus();
  } else if (target.closest("[data-remove]")) {
    target.closest(".holiday").remove();
    document.getElementById("add-holiday").focus();
    form.dispatchEvent(new Event("input"));
  }
});
