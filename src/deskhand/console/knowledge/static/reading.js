// Keeps the page up to date for as long as a document is being read.
import { refresh } from "../shell/requests.js";

async function look() {
  if (!document.hidden && document.querySelector("[data-pending]")) await refresh();
  setTimeout(look, 1000);
}

setTimeout(look, 500);
