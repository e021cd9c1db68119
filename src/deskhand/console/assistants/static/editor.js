// The rows of holidays.
const form = document.getElementById("editor");

form.addEventListener("click", ({ target }) => {
  if (target.closest("#add-holiday")) {
    const row = document.getElementById("holiday").content.firstElementChild.cloneNode(true);
    document.getElementById("holidays").append(row);
    row.querySelector("input").focus();
  } else if (target.closest("[data-remove]")) {
    target.closest(".holiday").remove();
    document.getElementById("add-holiday").focus();
    form.dispatchEvent(new Event("input"));
  }
});
