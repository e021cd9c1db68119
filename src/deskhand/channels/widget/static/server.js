// Requests to Deskhand. A lost connection is an error without a status.
import { settings } from "./dom.js";

export async function call(path, { token, body, ...options } = {}) {
  const response = await fetch(`${settings.path}/${path}`, {
    method: body ? "POST" : "GET",
    body: typeof body === "object" ? JSON.stringify(body) : body,
    credentials: "omit",
    signal: options.signal ?? AbortSignal.timeout(20_000),
    headers: { ...options.headers, ...(token && { Authorization: `Bearer ${token}` }) },
  });
  if (response.ok) return response;
  throw refusal(response, await response.json().catch(() => null), response.headers.get("Retry-After"));
}

// Its message is English, and only for the website's developer.
function refusal({ status, statusText }, problem, retryAfter) {
  const { detail = statusText, code, field } = problem ?? {};
  return Object.assign(new Error(detail), { status, code, field, wait: Number(retryAfter) || 0 });
}

export const passes = ({ status }) => !status || status === 429 || status >= 500;

const SILENCE = 40_000; // the server gives a sign of life every 15 seconds

const STALL = 60_000; // a slow upload may take any time, as long as it moves

/** Not fetch, which reports no progress. */
export function upload(path, { token, form, signal, onProgress }) {
  const request = new XMLHttpRequest();
  let timer;
  const watch = () => {
    clearTimeout(timer);
    timer = setTimeout(() => request.abort(), STALL);
  };
  return new Promise((resolve, reject) => {
    signal.throwIfAborted();
    signal.addEventListener("abort", () => request.abort());
    request.upload.onprogress = ({ loaded, total }) => {
      watch();
      if (total) onProgress(loaded / total);
    };
    request.onloadend = () => {
      clearTimeout(timer);
      if (request.status === 202) resolve();
      else reject(refusal(request, request.response, request.getResponseHeader("Retry-After")));
    };
    request.open("POST", `${settings.path}/${path}`);
    request.setRequestHeader("Authorization", `Bearer ${token}`);
    request.responseType = "json";
    request.send(form);
    watch();
  });
}

const lanes = [Promise.resolve(), Promise.resolve()];

/** Fetches a file, two at a time, so that a message still finds a free connection. */
export function download(url, currentToken) {
  const attempt = async (left) => {
    try {
      const options = { token: currentToken(), signal: AbortSignal.timeout(10 * STALL) };
      return await (await call(url.slice(settings.path.length + 1), options)).blob();
    } catch (error) {
      if (!left || !passes(error)) throw error;
      await new Promise((done) => setTimeout(done, 1000 * (error.wait || 1)));
      return attempt(left - 1);
    }
  };
  const blob = lanes.shift().then(() => attempt(2));
  lanes.push(blob.then(() => {}, () => {}));
  return blob;
}

/** Not EventSource, which could carry the token only in the address. False: nothing to follow yet. */
export async function follow(token, after, stop, onOpen, onEvent) {
  const stalled = new AbortController();
  const watch = () => setTimeout(() => stalled.abort(), SILENCE);
  let timer = watch();
  try {
    const signal = AbortSignal.any([stop, stalled.signal]);
    const response = await call("events", { token, signal, headers: { "Last-Event-ID": after } });
    onOpen(response.headers.get("X-Deskhand-Conversation-Id"));
    if (response.status === 204) return false;
    const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
    for (let rest = ""; ; ) {
      const { done, value } = await reader.read();
      if (done || stop.aborted) return true;
      clearTimeout(timer);
      timer = watch();
      const blocks = (rest + value).split("\n\n");
      rest = blocks.pop();
      for (const block of blocks) {
        const name = block.match(/^event: (.*)/m)?.[1];
        if (name) onEvent(name, JSON.parse(block.match(/^data: (.*)/m)[1]));
      }
    }
  } finally {
    clearTimeout(timer);
  }
}
