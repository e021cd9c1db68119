// Sets up what every page has: the menu, dialogs, copy buttons and the shortcut for search.
import "./forms.js";
import "./time.js";
import { toast } from "./toast.js";
import { markSaved } from "./unsaved.js";

document.addEventListener("click", async ({ target }) => {
  const menu = target.closest(".menu");
  if (menu) menu.ariaExpanded = String(menu.ariaExpanded !== "true");
  const opener = target.closest("[data-open]");
  if (opener) document.getElementById(opener.dataset.open).showModal();
  const closer = target.closest("[data-close]");
  closer?.closest("dialog").close();
  if (closer?.form) markSaved(closer.form);
  const text = target.closest("[data-copy]")?.previousElementSibling;
  if (text) {
    getSelection().selectAllChildren(text);
    // Without HTTPS there is no clipboard, and the selection is left for the user to copy.
    if (!navigator.clipboard) return;
    await navigator.clipboard.writeText(text.textContent);
    toast(document.body.dataset.copied);
  }
});

document.addEventListener("keydown", (event) => {
  const search = document.querySelector("input[type=search]");
  if (event.key === "/" && search && !event.target.matches("input, textarea, select")) {
    event.preventDefault();
    search.focus();
  }
});
