// Messages to and from the loader, on a page of an allowed origin and nowhere else.
import { settings } from "./dom.js";

const allowed = [location.origin, ...settings.origins];
let pageOrigin, standIn;

export const website = () => pageOrigin;
export const tellInstead = (handlers) => (standIn = handlers);

function fits(origin, pattern) {
  const [start, end] = pattern.split("*");
  return end === undefined ? origin === pattern : origin.startsWith(start) && origin.endsWith(end);
}

export function tell(type, values) {
  standIn?.[type]?.(values);
  if (pageOrigin) parent.postMessage({ type, ...values }, pageOrigin);
}

export function listen(handlers) {
  addEventListener("message", ({ source, origin, data }) => {
    if (source !== parent || !allowed.some((pattern) => fits(origin, pattern))) return;
    pageOrigin = origin;
    if (Object.hasOwn(handlers, data?.type)) handlers[data.type](data);
  });
}
