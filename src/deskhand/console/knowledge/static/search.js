// Runs the test search on the Knowledge page, and shows the passages found.
import { load } from "../shell/requests.js";
import { toast } from "../shell/toast.js";

const form = document.getElementById("search");
let timer;

function search(event) {
  if (event.type === "submit") event.preventDefault();
  clearTimeout(timer);
  timer = setTimeout(() => {
    const url = `/console/knowledge/search?${new URLSearchParams(new FormData(form))}`;
    load(document.getElementById("found"), url).catch((error) => toast(error.message, "bad"));
  }, 250);
}

form.addEventListener("input", search);
form.addEventListener("submit", search);
