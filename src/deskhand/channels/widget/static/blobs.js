// The contents of files that are not yet sent. The frame's own database carries them to the next
// page. Where a browser denies it one, they last as long as this page.
import { settings } from "./dom.js";

const NAME = `deskhand:${settings.path}`;
const KEPT_MS = 24 * 3600 * 1000; // for those of a tab that was closed
const contents = new Map(); // by id, a promise of a blob or of nothing

const done = (request) => new Promise((resolve, reject) => {
  request.onsuccess = () => resolve(request.result);
  request.onerror = () => reject(request.error);
});

/** Makes one request, and resolves to its result or to nothing. Only `create` leaves a database behind. */
async function withStore(request, create = false) {
  try {
    if (!create && !(await indexedDB.databases()).some(({ name }) => name === NAME)) return;
    const opening = indexedDB.open(NAME);
    opening.onupgradeneeded = () => opening.result.createObjectStore("files");
    const database = await done(opening);
    const result = done(request(database.transaction("files", "readwrite").objectStore("files")));
    database.close();
    return await result;
  } catch { /* storage is off or full */ }
}

/** Copies a file, which may change or vanish before it is sent. Resolves to nothing if it cannot be read. */
export function keep(id, file) {
  const copy = file.arrayBuffer().then((bytes) => new Blob([bytes]), () => {});
  contents.set(id, copy);
  copy.then((blob) => blob && contents.has(id) && withStore((store) => store.put(blob, id), true));
  return copy;
}

export function load(id) {
  if (!contents.has(id)) contents.set(id, withStore((store) => store.get(id)));
  return contents.get(id);
}

/** Deletes what this page knows of, except for these. */
export function keepOnly(ids) {
  for (const id of contents.keys()) {
    if (ids.includes(id)) continue;
    contents.delete(id);
    withStore((store) => store.delete(id));
  }
}

export const deleteAll = () => withStore((store) => store.clear());

// An id begins with its time, so the old ones are one range.
withStore((store) => store.delete(IDBKeyRange.upperBound(String(Date.now() - KEPT_MS))));
