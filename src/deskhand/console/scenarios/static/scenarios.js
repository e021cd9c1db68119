// Follows a run while it lasts, and selects the line that an error in the YAML names.
import { refresh } from "../shell/requests.js";

async function follow() {
  if (!document.hidden && document.querySelector("[data-running]")) await refresh();
  setTimeout(follow, 1000);
}
follow();

const editor = document.querySelector("textarea[name=source]");

function selectFaultyLine() {
  const number = document.getElementById("form-error")?.textContent.match(/(?:line|Zeile) (\d+)/i)?.[1];
  const lines = editor.value.split("\n").slice(0, Number(number ?? 0));
  if (!lines.length) return;
  const end = lines.join("\n").length;
  editor.setSelectionRange(end - lines.at(-1).length, end);
  editor.scrollTop = (editor.scrollHeight * lines.length) / editor.value.split("\n").length - editor.clientHeight / 2;
}

if (editor) new MutationObserver(selectFaultyLine).observe(editor, { attributeFilter: ["aria-invalid"] });
