// Picks a provider in the assistant editor, and checks the model that the form names.
import { clearErrors, showError } from "../shell/errors.js";
import { fieldsOf } from "../shell/forms.js";
import { request } from "../shell/requests.js";

const form = document.getElementById("editor");

/** Sets up the fields of one model. Their ids and names start with `prefix`. */
function setUp(prefix) {
  const part = (id) => document.getElementById(prefix + id);
  const field = (name) => form.elements[prefix.replace("-", "_") + name];
  let running; // the check whose answer still fits the form

  /** Sets the picker to what the fields say. */
  function showProvider() {
    const [picker, model, address] = [part("provider"), field("model").value.trim(), field("model_url").value];
    const named = [...picker.options].find(({ value, dataset }) => dataset.model && model.toLowerCase().startsWith(`${value}:`));
    if (named && (!address || "address" in named.dataset)) picker.value = named.value;
    else if (address) picker.value = "own";
    else if (picker.value !== "own") picker.value = "";
    field("model_url").closest(".field").hidden = !("address" in picker.selectedOptions[0].dataset);
  }

  function fillFields() {
    field("model").value = part("provider").selectedOptions[0].dataset.model ?? "";
    field("model_url").value = field("model_key").value = "";
    field("model").dispatchEvent(new Event("input", { bubbles: true }));
  }

  async function check(button) {
    const result = part("model-check");
    const ticket = (running = {});
    clearErrors(form);
    result.textContent = button.dataset.waiting;
    try {
      const html = await (await request(button.dataset.url, fieldsOf(form), { waitForLogin: true })).text();
      if (running === ticket) result.innerHTML = html;
    } catch (error) {
      if (running !== ticket) return;
      result.replaceChildren();
      showError(form, error);
    } finally {
      if (running === ticket) running = null;
    }
  }

  form.addEventListener("input", ({ target }) => {
    if (!part("model-choice").contains(target)) return;
    if (target === part("provider")) return fillFields();
    showProvider();
    running = null;
    part("model-check").replaceChildren();
  });

  form.addEventListener("click", ({ target }) => {
    if (target.id === `check-${prefix}model` && !running) check(target);
  });

  form.addEventListener("redrawn", showProvider);
  showProvider();
}

["", "fallback-"].forEach(setUp);
