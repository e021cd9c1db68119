// The reply box. What is typed survives moving to another conversation, and is sent once.
const form = document.querySelector(".composer");

function keepDrafts() {
  const { text, kind, client_id: id } = form.elements;
  const key = `draft:${form.getAttribute("action")}`;
  const save = () => sessionStorage.setItem(key, JSON.stringify([text.value, kind.value, id.value]));
  // Trying again repeats the id. Changed words are a new message, which must not be dropped.
  const renew = () => {
    id.value = crypto.getRandomValues(new Uint32Array(4)).join("-");
    save();
  };
  let sending;

  const saved = JSON.parse(sessionStorage.getItem(key));
  if (saved) [text.value, kind.value, id.value] = saved;
  form.addEventListener("input", renew);
  form.addEventListener("submit", () => form.ariaBusy || (sending = text.value));
  form.addEventListener("sent", () => {
    if (text.value.startsWith(sending)) text.value = text.value.slice(sending.length);
    renew();
    text.focus();
    document.querySelector("live-transcript").update({ toEnd: true });
  });
}

export function compose(kind) {
  if (!form) return;
  form.querySelector(`[name=kind][value=${kind}]`).click();
  form.elements.text.focus();
}

if (form) keepDrafts();
