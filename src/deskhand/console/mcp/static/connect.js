// Lists an MCP server's tools and adds the chosen ones. One form serves both steps, so that the
// credentials are typed once and stored only with the tools.
import { clearErrors, showError } from "../shell/errors.js";
import { fieldsOf } from "../shell/forms.js";
import { load } from "../shell/requests.js";

const form = document.getElementById("connect");
const offers = document.getElementById("offers");

form.addEventListener("input", ({ target }) => {
  if (!offers.contains(target)) offers.replaceChildren();
});

form.addEventListener("submit", async (event) => {
  if (event.submitter?.id !== "list") return;
  event.preventDefault();
  if (form.ariaBusy) return;
  clearErrors(form);
  form.ariaBusy = "true";
  try {
    await load(offers, "/console/mcp/offers", fieldsOf(form));
    offers.focus();
  } catch (error) {
    showError(form, error);
  } finally {
    form.ariaBusy = null;
  }
});
