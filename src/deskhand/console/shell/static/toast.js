// Shows a short message, either now or on the next page.
const WAITING = "deskhand.toast";

export function toast(text, kind = "") {
  const line = Object.assign(document.createElement("p"), { textContent: text, className: kind });
  document.getElementById("toasts").append(line);
  setTimeout(() => line.remove(), kind ? 8000 : 3000);
}

export function toastOnNextPage(text) {
  sessionStorage.setItem(WAITING, text);
}

const waiting = sessionStorage.getItem(WAITING);
sessionStorage.removeItem(WAITING);
if (waiting) toast(waiting);
