// Patches a part of the page with new HTML. What stays keeps its node, and so its focus, and no
// button takes the place of another while the user is about to press it.
const ROW = "article, li, tr";
const ACTS = "form[data-send] :is(button, input[role=switch], select)";
const SETTLING_MS = 700;
const IDLE_MS = 8000;
const OWN_DOING_MS = 5000; // so soon after a press, a change is most likely its result
// Attributes that the page sets, and that the server knows nothing of.
const OWN = new Set(["open", "aria-busy", "data-settling", "tabindex"]);

const timers = new WeakMap();
const holding = new Set();
const scrolledFromTop = new WeakMap();
let pointer = null;
let pressedAt = -Infinity;

addEventListener("pointermove", (event) => {
  pointer = event.pointerType === "touch" ? null : event;
  for (const control of document.querySelectorAll("[data-settling=resting]")) delete control.dataset.settling;
});
for (const name of ["pointerdown", "keydown"]) addEventListener(name, () => (pressedAt = performance.now()));

/** What a node is, wherever it stands. A form that would send something else is another form. */
function identity(node) {
  if (!(node instanceof Element)) return node.nodeName;
  const id = node.getAttribute("id");
  if (id) return `#${id}`;
  if (node.matches("form")) {
    const sent = [...node.querySelectorAll("[type=hidden]:not([name=csrf])")].map((each) => each.value);
    return JSON.stringify([node.getAttribute("action"), ...sent]);
  }
  if (node.matches(ROW)) {
    const target = node.querySelector("form, a[href]");
    return `${node.nodeName} ${target?.getAttribute("action") ?? target?.getAttribute("href").split("?")[0]}`;
  }
  const label = node.matches("button") ? node.textContent.trim() : "";
  const parts = ["href", "name", "type", "datetime"].map((name) => node.getAttribute(name));
  return [node.nodeName, label, ...parts].join(" ");
}

function copyAttributes(old, fresh) {
  const isOwn = (name) => OWN.has(name) || (name === "hidden" && old.matches("[data-when]"));
  if (fresh.open && old.textContent !== fresh.textContent) old.open = true;
  for (const { name } of [...old.attributes]) {
    if (!fresh.hasAttribute(name) && !isOwn(name)) old.removeAttribute(name);
  }
  for (const { name, value } of fresh.attributes) {
    if (old.getAttribute(name) !== value && !isOwn(name)) old.setAttribute(name, value);
  }
}

/** An empty row, which stays until the hand has left the list. */
function gap(like, height, text = "") {
  const gone = Object.assign(document.createElement(like.nodeName), { className: "gone" });
  gone.style.height = `${height}px`;
  const line = like.matches("tr") ? Object.assign(gone.insertCell(), { colSpan: 99 }) : gone;
  line.textContent = text;
  return gone;
}

/** A row leaves its outline behind, so that the next does not slide up. */
function outline(row) {
  const gone = gap(row, row.getBoundingClientRect().height, row.dataset.gone ?? document.body.dataset.gone);
  const hadFocus = row.contains(document.activeElement);
  row.replaceWith(gone);
  gone.tabIndex = -1;
  gone.toggleAttribute("data-acted", Boolean(row.querySelector(ACTS)));
  if (hadFocus) gone.focus({ preventScroll: true });
  return gone;
}

function updateChildren(parent, fresh, options) {
  const unused = Map.groupBy([...parent.childNodes].filter((node) => !node.matches?.(".gone")), identity);
  const pairs = [...fresh.childNodes].map((node) => [unused.get(identity(node))?.shift(), node]);
  for (const node of [...unused.values()].flat()) {
    if (node === options.row) options.row = outline(node);
    else if (options.held && node.matches?.(ROW) && node.querySelector(ACTS)) outline(node);
    else node.remove();
  }
  let place = parent.firstChild;
  for (const [old, node] of pairs) {
    while (place?.matches?.(".gone")) place = place.nextSibling;
    if (old === place) place = place.nextSibling;
    else parent.insertBefore(old ?? node, place);
    if (old) update(old, node, options);
  }
}

function update(old, fresh, options) {
  if (!(old instanceof Element)) {
    if (old.data !== fresh.data) old.data = fresh.data;
    return;
  }
  // Scripts fill these.
  if (old.matches("local-time, [data-keep]")) return;
  const isTyped = old.matches("textarea, input:not([type=hidden], [type=checkbox])") && old.value !== old.defaultValue;
  const { value, checked } = fresh;
  copyAttributes(old, fresh);
  updateChildren(old, fresh, options);
  if (!old.matches("input, select, textarea")) return;
  if (options.overwrite || !(isTyped || old.form?.ariaBusy)) {
    if (old.value !== value) old.value = value;
    old.checked = checked;
  }
}

/** Makes an element's content that of `fresh`, typed values included. */
export function overwrite(element, fresh) {
  const focused = document.activeElement;
  updateChildren(element, fresh, { overwrite: true });
  if (focused.isConnected) focused.focus({ preventScroll: true });
}

function scrollerOf(element) {
  for (let each = element; each && each !== document.body; each = each.parentElement) {
    if (each.scrollHeight > each.clientHeight && /auto|scroll/.test(getComputedStyle(each).overflowY)) return each;
  }
  return document.scrollingElement;
}

/** Scrolls a row back to where it was, and makes room where the list ends too soon for that. */
function putBack(element, row, top) {
  const offset = () => Math.round(row.getBoundingClientRect().top - top);
  const scroll = () => scrollerOf(row.parentElement).scrollBy(0, offset());
  const room = (like, height) => Object.assign(gap(like, height), { className: "gone room" });
  scroll();
  if (offset() > 0) {
    const below = element.appendChild(room(document.createElement("div"), innerHeight));
    scroll();
    const { scrollHeight, clientHeight, scrollTop } = scrollerOf(row.parentElement);
    below.style.height = `${Math.max(0, innerHeight - (scrollHeight - clientHeight - scrollTop))}px`;
  } else if (offset() < 0) {
    row.before(room(row, 0));
    row.previousSibling.style.height = `${Math.max(0, -offset())}px`;
    scroll();
  }
}

function placeOf(control) {
  const { left, top } = control.getBoundingClientRect();
  return `${Math.round(left / 8)} ${Math.round(top / 8)}`;
}

function isUnderPointer(control) {
  const { left, right, top, bottom } = control.getBoundingClientRect();
  return pointer?.clientX >= left && pointer.clientX <= right && pointer.clientY >= top && pointer.clientY <= bottom;
}

/** A finger on its way, the second half of a double click or a resting hand was not meant for this control. */
function settle(control) {
  const isOwnDoing = performance.now() - pressedAt < OWN_DOING_MS;
  control.dataset.settling = "";
  clearTimeout(timers.get(control));
  timers.set(control, setTimeout(() => {
    if (!isOwnDoing && isUnderPointer(control)) control.dataset.settling = "resting";
    else delete control.dataset.settling;
  }, SETTLING_MS));
}

/** A list that only leads elsewhere waits for a hand that is moving, and must not hide its news from an idle one. */
function isHeld(element) {
  const isPointedAt = element.matches(":hover");
  if (element.querySelector(`${ACTS}, .gone[data-acted]`)) return isPointedAt || element.contains(document.activeElement);
  return isPointedAt && performance.now() - pointer?.timeStamp < IDLE_MS;
}

function rowInHand(element) {
  const pointed = pointer && element.matches(":hover") && document.elementFromPoint(pointer.clientX, pointer.clientY);
  return [pointed, document.activeElement].map((each) => each?.closest?.(ROW)).find((row) => row && element.contains(row));
}

/** Takes back what kept a row in place. */
function letGo(element) {
  const { scroller, top } = scrolledFromTop.get(element) ?? {};
  if (scroller && scroller.scrollTop === top) scroller.scrollTop = 0;
  element.querySelectorAll(".gone").forEach((each) => each.remove());
  for (const each of [scrolledFromTop, holding]) each.delete(element);
}

setInterval(() => {
  for (const element of [...holding].filter((each) => !isHeld(each))) {
    const places = placesIn(element);
    letGo(element);
    settleMoved(element, places);
  }
}, 250);

const placesIn = (element) => new Map([...element.querySelectorAll(ACTS)].map((each) => [each, placeOf(each)]));

function settleMoved(element, places) {
  for (const control of element.querySelectorAll(ACTS)) if (places.get(control) !== placeOf(control)) settle(control);
}

/** Makes a live element's content that of `fresh`. */
export function patch(element, fresh) {
  const focused = element.contains(document.activeElement) && document.activeElement;
  const focusedRow = focused && focused.closest(ROW);
  const held = isHeld(element);
  const row = held ? rowInHand(element) : undefined;
  const top = row?.getBoundingClientRect().top;
  const places = placesIn(element);
  const scroller = scrollerOf(element);
  const wasAtTop = scroller.scrollTop === 0 || scroller.scrollTop === scrolledFromTop.get(element)?.top;

  if (held) holding.add(element);
  else letGo(element);
  element.querySelectorAll(".room").forEach((each) => each.remove());
  const options = { held, row };
  updateChildren(element, fresh, options);

  if (options.row?.isConnected) {
    putBack(element, options.row, top);
    const moved = scrollerOf(element);
    if (wasAtTop) scrolledFromTop.set(element, { scroller: moved, top: moved.scrollTop });
  }
  settleMoved(element, places);
  if (focused && !element.contains(document.activeElement)) {
    // Never another control, which the next Enter would press.
    const heir = [focused, focusedRow, element].find((each) => each?.isConnected);
    if (heir.tabIndex < 0) heir.tabIndex = -1;
    heir.focus({ preventScroll: true });
  }
}
