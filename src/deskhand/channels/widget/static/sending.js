// Sends one message, with its files if it has any, and says why the server refused one.
import * as blobs from "./blobs.js";
import { settings } from "./dom.js";
import { locale, websitesLanguage } from "./language.js";
import { notify } from "./notices.js";
import { website } from "./page.js";
import { call, upload } from "./server.js";
import { showProgress } from "./view.js";

// Only a page of our own origin shows its frame to us.
const IN_PREVIEW = frameElement?.ownerDocument.location.pathname === `${settings.path}/preview`;

const uploads = new WeakMap(); // by message, what stops it

/** Resolves to whether it was sent. It was not if a file is gone, or the visitor has stopped it. */
export async function post(message, token) {
  const { files = [], ...written } = message;
  const fields = { ...written, preview: IN_PREVIEW, language: websitesLanguage() || undefined, website: website() };
  if (!files.length) return Boolean(await call("messages", { token, body: fields }));
  const { signal } = uploads.set(message, new AbortController()).get(message);
  const form = new FormData();
  for (const [name, value] of Object.entries(fields)) form.append(name, value ?? "");
  for (const { id, name } of files) {
    const blob = await blobs.load(id);
    if (!blob) return false;
    form.append("file", blob, name);
  }
  try {
    await upload("messages", { token, form, signal, onProgress: (share) => showProgress(message, share) });
  } catch (error) {
    if (signal.aborted) return false;
    showProgress(message, 0);
    throw error;
  }
  return true;
}

export const stop = (message) => uploads.get(message)?.abort();

/** A long wait for files must not hold up the texts behind them. */
export const pausesFiles = (message, { status, wait }) => status === 429 && wait > 60 && message.files?.length > 0;

export function explain(message, error) {
  if (pausesFiles(message, error)) return notify("files_paused", () => ({ when: inSeconds(error.wait) }));
  if (error.status !== 413) return notify("refused");
  // A proxy's own limit names no field.
  notify(message.files?.length && error.field !== "text" ? "upload_too_large" : "too_long");
}

function inSeconds(seconds) {
  const [count, unit] = seconds > 5400 ? [seconds / 3600, "hour"] : [seconds / 60, "minute"];
  return new Intl.RelativeTimeFormat(locale()).format(Math.ceil(count), unit);
}
