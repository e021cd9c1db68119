// <local-time> shows a moment in the reader's own zone.
const { lang } = document.documentElement;
const locale = navigator.languages.find((each) => each.startsWith(lang)) ?? lang;
const FORMATS = {
  short: { month: "short", day: "numeric", hour: "2-digit", minute: "2-digit" },
  full: { dateStyle: "medium", timeStyle: "medium" },
  clock: { timeStyle: "short" },
};
const UNITS = [["day", 86400], ["hour", 3600], ["minute", 60]];

function ago(moment) {
  const seconds = (Date.now() - moment) / 1000;
  const [unit, size] = UNITS.find(([, length]) => seconds >= length) ?? ["second", Infinity];
  const format = new Intl.RelativeTimeFormat(locale, { numeric: "auto", style: "short" });
  return format.format(-Math.floor(seconds / size), unit);
}

customElements.define("local-time", class extends HTMLElement {
  connectedCallback() {
    const moment = new Date(this.getAttribute("datetime"));
    const format = FORMATS[this.dataset.style];
    this.textContent = format ? moment.toLocaleString(locale, format) : ago(moment);
    this.title = moment.toLocaleString(locale, FORMATS.full);
  }
});

setInterval(() => document.querySelectorAll("local-time").forEach((each) => each.connectedCallback()), 30_000);
