// Requests to Deskhand. A lost connection is an error without a status.

export async function call(path, { token, body, ...options } = {}) {
  const response = await fetch(`${location.pathname}/${path}`, {
    method: body ? "POST" : "GET",
    body: typeof body === "object" ? JSON.stringify(body) : body,
    credentials: "omit",
    signal: options.signal ?? AbortSignal.timeout(20_000),
    headers: { ...options.headers, ...(token && { Authorization: `Bearer ${token}` }) },
  });
  if (response.ok) return response;
  const { detail = response.statusText, code } = await response.json().catch(() => ({}));
  const wait = Number(response.headers.get("Retry-After")) || 0;
  throw Object.assign(new Error(detail), { status: response.status, code, wait });
}

export const passes = ({ status }) => !status || status === 429 || status >= 500;

const SILENCE = 40_000; // the server gives a sign of life every 15 seconds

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
