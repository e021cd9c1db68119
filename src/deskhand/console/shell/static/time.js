// <local-time> shows a moment in the reader's own zone.
const { lang } = document.documentElement;
const locale = navigator.languages.find((each) => each.startsWith(lang)) ?? lang;
const FORMATS = {
  short: { month: "short", day: "numeric", hour: "2-digit", minute: "2-digit" },
  full: { dateStyle: "medium", timeStyle: "medium" },
  clock: { timeStyle: "short" },
};
const UNITS = [["hour", 3600], ["minute", 60]];
const DAY = 86400;

// Days are those of the calendar, or "yesterday" would also cover most of the day before.
function daysSince(moment) {
  const midnight = (date) => new Date(date).setHours(0, 0, 0, 0);
  return Math.round((midnight(Date.now()) - midnight(moment)) / 1000 / DAY);
}

function ago(moment) {
  const seconds = (Date.now() - moment) / 1000;
  const format = new Intl.RelativeTimeFormat(locale, { numeric: "auto", style: "short" });
  if (seconds >= DAY) return format.format(-daysSince(moment), "day");
  const [unit, size] = UNITS.find(([, length]) => seconds >= length) ?? ["second", Infinity];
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
