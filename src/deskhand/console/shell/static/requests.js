// Sends requests to the server, and puts the HTML that it returns into the page.
import { patch } from "./live.js";
import { csrfToken, renewLogin } from "./login.js";

export class Refusal extends Error {
  constructor({ detail, ...rest }, status) {
    super(detail);
    Object.assign(this, { status, ...rest });
  }
}

/**
 * POSTs if there is a body. Throws a Refusal whose message is for the user.
 * `send` stands in for fetch. With `waitForLogin`, an ended login opens the dialog to sign in.
 */
export async function request(url, body, { headers, send = fetch, waitForLogin = false } = {}) {
  const offline = { detail: document.body.dataset.offline };
  const method = body === undefined ? "GET" : "POST";
  for (let renewed = false; ; renewed = true) {
    const own = { "X-Requested-With": "fetch", "X-CSRF-Token": csrfToken() };
    const response = await send(url, { method, body, headers: { ...own, ...headers } }).catch(() => {
      throw new Refusal(offline);
    });
    if (response.ok) return response;
    const problem = await response.json().catch(() => offline);
    if (!problem.needsLogin || renewed || !(await renewLogin(waitForLogin))) throw new Refusal(problem, response.status);
  }
}

/** Stands in for fetch, which does not tell how far an upload has come. */
export const withProgress = (bar, signal) => (url, { method, body, headers }) => new Promise((resolve, reject) => {
  const request = new XMLHttpRequest();
  request.open(method, url);
  for (const header of Object.entries(headers)) request.setRequestHeader(...header);
  request.upload.onprogress = ({ loaded, total }) => (bar.value = loaded / total);
  signal?.addEventListener("abort", () => request.abort());
  request.onload = () => resolve(new Response(request.response, { status: request.status }));
  request.onerror = request.onabort = reject;
  request.send(body);
});

const newest = new WeakMap();

/** Fills an element with the server's HTML. An answer that was overtaken is dropped. */
export async function load(element, url = element.dataset.live, body = undefined) {
  const ticket = {};
  newest.set(element, ticket);
  const html = await (await request(url, body)).text();
  if (newest.get(element) !== ticket) return;
  const fresh = Object.assign(document.createElement("template"), { innerHTML: html }).content;
  // The answer to a POST is something new, and no later state of what is shown.
  if (body === undefined) patch(element, fresh);
  else element.replaceChildren(fresh);
  element.dispatchEvent(new Event("loaded", { bubbles: true }));
}

/** Fetches each `data-live` part again. One that fails keeps what it shows. */
export function refresh() {
  return Promise.allSettled([...document.querySelectorAll("[data-live]")].map((each) => load(each)));
}

document.addEventListener("signed-in", refresh);
