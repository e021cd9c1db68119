// Holds back what is pressed before the page's modules have run, and repeats it then. The browser
// would send a form by itself, and leave the page with all that was typed. It is no module, so that it comes first.
{
  const waiting = new Map();
  const loaded = new AbortController();
  const hold = (name, repeatOf) => addEventListener(name, (event) => {
    const repeat = repeatOf(event);
    if (!repeat) return;
    event.preventDefault();
    event.stopPropagation();
    waiting.set(event.target, repeat);
  }, { capture: true, signal: loaded.signal });

  hold("submit", ({ target, submitter }) => () => target.requestSubmit(submitter));
  hold("change", ({ target }) => target.matches("[data-send-on-change]") && (() => target.form.requestSubmit()));
  hold("click", ({ target }) => target.closest("button[type=button]") && (() => target.closest("button").click()));
  addEventListener("DOMContentLoaded", () => {
    loaded.abort();
    for (const repeat of waiting.values()) repeat();
  });
}
