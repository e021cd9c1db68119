// Shows a form's error beside its field, wherever that is hidden or folded away.
import { toast } from "./toast.js";

const CONTROLS = "input:not([type=hidden]), select, textarea";

export function clearErrors(form) {
  form.querySelectorAll(".error[data-shown]").forEach((each) => each.remove());
  for (const control of form.querySelectorAll("[aria-invalid]")) {
    control.removeAttribute("aria-invalid");
    control.removeAttribute("aria-describedby");
  }
}

/** For the field "a.b.c", the control or `data-field` named "a.b.c", or else "a.b", or else "a". */
function placeOf(form, field) {
  for (const parts = field?.split(".") ?? []; parts.length; parts.pop()) {
    const name = CSS.escape(parts.join("."));
    const place = form.querySelector(`[name="${name}"]:not([type=hidden]), [data-field~="${name}"]`);
    if (place) return place;
  }
}

function reveal(place) {
  for (let part = place; part; part = part.parentElement) {
    if (part.matches("details")) part.open = true;
    if (part.matches("[data-when][hidden]")) {
      part.hidden = false;
      part.dataset.revealed = "";
    }
  }
}

export function labelOf(control) {
  return control.ariaLabel ?? control.labels?.[0]?.querySelector("span")?.textContent.trim();
}

/** `control` is the place, if the page knows it. Otherwise the server's `field` names it. */
export function showError(form, { message, field, control }) {
  let place = control ?? placeOf(form, field);
  if (place) reveal(place);
  if (place && !place.checkVisibility()) {
    if (labelOf(place)) message = `${labelOf(place)}: ${message}`;
    place = null;
  }
  if (!form.checkVisibility() || form.matches(".inline")) return toast(message, "bad");
  const line = Object.assign(document.createElement("p"), {
    className: place ? "error" : "error notice bad", id: "form-error", role: "alert", textContent: message,
  });
  line.dataset.shown = "";
  if (place) {
    (place.closest("label") ?? place).after(line);
    place.ariaInvalid = "true";
    place.setAttribute("aria-describedby", line.id);
    if (place.matches(CONTROLS)) place.focus({ preventScroll: true });
    // A `data-field` may know which of its controls is meant.
    else place.dispatchEvent(new CustomEvent("faulted", { bubbles: true, detail: message }));
  } else if (form.querySelector(".save-bar")) {
    form.querySelector(".save-bar").append(line);
  } else {
    form.prepend(line);
  }
  const { top, bottom } = line.getBoundingClientRect();
  // Bars stick to the top and the bottom of the window, and would cover it there.
  if (top < 140 || bottom > innerHeight - 80) line.scrollIntoView({ block: place ? "center" : "nearest" });
}

/** What the server cannot see: a browser sends a number or date that it cannot read as empty. */
export function firstFault(form) {
  const { required, unreadable } = document.body.dataset;
  for (const control of form.querySelectorAll(CONTROLS)) {
    if (!control.willValidate) continue;
    if (control.validity.badInput) return { control, message: unreadable };
    if (control.validity.customError) return { control, message: control.validationMessage };
    if (control.validity.valueMissing && !control.closest("[hidden]")) return { control, message: required };
  }
}
