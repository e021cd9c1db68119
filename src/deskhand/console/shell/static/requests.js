// Talking to the server, and putting its HTML into the page.
const HEADERS = {
  "X-Requested-With": "fetch",
  "X-CSRF-Token": document.querySelector("meta[name=csrf]").content,
};

export class Refusal extends Error {
  constructor(message, field, status, isQuestion) {
    super(message);
    Object.assign(this, { field, status, isQuestion });
  }
}

/** POSTs if there is a body. Throws a Refusal whose message is for the user. */
export async function request(url, body) {
  const offline = document.body.dataset.offline;
  const method = body === undefined ? "GET" : "POST";
  const response = await fetch(url, { method, body, headers: HEADERS }).catch(() => {
    throw new Refusal(offline);
  });
  if (response.ok) return response;
  const problem = await response.json().catch(() => ({ detail: offline }));
  throw new Refusal(problem.detail, problem.field, response.status, problem.confirm);
}

const newest = new WeakMap();

/** Fills an element with the server's HTML. An answer that was overtaken is dropped. */
export async function load(element, url = element.dataset.live, body = undefined) {
  const ticket = {};
  newest.set(element, ticket);
  const html = await (await request(url, body)).text();
  if (newest.get(element) !== ticket) return;
  const stops = () => [...element.querySelectorAll("a, button, input, select, summary, textarea")];
  const focused = stops().indexOf(document.activeElement);
  const unfolded = [...element.querySelectorAll("details[id][open]")];
  element.innerHTML = html;
  for (const { id } of unfolded) document.getElementById(id)?.toggleAttribute("open", true);
  stops()[focused]?.focus({ preventScroll: true });
  element.dispatchEvent(new Event("loaded", { bubbles: true }));
}

/** Fetches each `data-live` part again. One that fails keeps what it shows. */
export function refresh() {
  return Promise.allSettled([...document.querySelectorAll("[data-live]")].map((each) => load(each)));
}
