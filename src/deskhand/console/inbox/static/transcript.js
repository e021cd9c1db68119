// <live-transcript> shows the end of a conversation, and follows it.
import { load, request } from "../shell/requests.js";
import { toast } from "../shell/toast.js";
import { news, unwatch, watch } from "./stream.js";

const NEAR_END_PX = 60;
const RETRY_MS = 3000;

customElements.define("live-transcript", class extends HTMLElement {
  #first;
  #last;
  #draft;
  #troubles = [];
  #recheck;
  #attached;
  #atEnd = true;
  #resized = new ResizeObserver(() => this.#keepEnd()); // as when a phone's keyboard opens
  #work = Promise.resolve();

  connectedCallback() {
    const { signal } = (this.#attached = new AbortController());
    const on = (name, handle) => news.addEventListener(name, ({ detail }) => {
      if (detail.conversation === this.dataset.conversation) handle(detail);
    }, { signal });
    on("moved", (detail) => this.#moved(detail));
    on("delta", ({ text }) => this.#write(text));
    on("discard", () => this.#takeDraft()?.remove());
    on("erased", () => this.#erase());
    // Switching a channel back on is no entry either.
    news.addEventListener("inbox", () => this.#troubles.length && !document.hidden && this.update(), { signal });
    this.querySelector(".more button").onclick = () => this.#inTurn(() => this.#earlier().catch(({ message }) => toast(message, "bad")));
    this.onscroll = () => (this.#atEnd = this.scrollHeight - this.scrollTop - this.clientHeight < NEAR_END_PX);
    this.addEventListener("load", () => this.#keepEnd(), { capture: true, signal });
    this.addEventListener("loaded", () => this.#keepEnd(), { signal });
    document.addEventListener("visibilitychange", () => document.hidden || this.update(), { signal });
    this.#resized.observe(this);
    this.update();
    watch(this.dataset.conversation).then(() => this.update());
  }

  disconnectedCallback() {
    this.#attached.abort();
    this.#resized.disconnect();
    unwatch(this.dataset.conversation);
  }

  /** Fetches what is new, unless the entry `seq` is shown by then. */
  update({ seq = Infinity, toEnd = false } = {}) {
    this.#atEnd ||= toEnd;
    return this.#inTurn(() => seq <= this.#last || this.#later().catch(({ status }) => {
      if (status === 404) return this.#erase();
      const passing = !status || status >= 500;
      if (passing && this.isConnected) setTimeout(() => this.update({ seq }), RETRY_MS);
    }));
  }

  #erase() {
    this.dispatchEvent(new Event("erased", { bubbles: true }));
    this.remove();
  }

  #inTurn(step) {
    return (this.#work = this.#work.then(step));
  }

  async #moved({ seq, reply }) {
    const replaced = reply && this.#takeDraft();
    await this.update({ seq });
    if (replaced) replaced.remove();
  }

  async #fetch(query) {
    const fields = new URLSearchParams({ ...query, unfold: "unfold" in this.dataset });
    const response = await request(`/console/inbox/${this.dataset.conversation}/entries?${fields}`);
    const holder = document.createElement("template");
    holder.innerHTML = await response.text();
    this.#troubles = [...holder.content.querySelectorAll(".trouble")];
    return holder.content.firstElementChild;
  }

  #markTroubles() {
    this.querySelectorAll(".trouble").forEach((each) => each.remove());
    for (const mark of this.#troubles) this.querySelector(`article#${mark.dataset.entry}`)?.append(mark);
  }

  async #later() {
    const part = await this.#fetch(this.#last === undefined ? {} : { after: this.#last });
    if (this.#last === undefined) this.#beginAt(part);
    this.#last = Number(part.dataset.last);
    for (const entry of [...part.children]) {
      const known = this.querySelector(`#${entry.id}`);
      if (known) entry.toggleAttribute("open", known.hasAttribute("open"));
      known ? known.replaceWith(entry) : this.querySelector(".entries").append(entry);
    }
    this.#markTroubles();
    // How a delivery goes is no entry, so the stream does not tell of it.
    clearTimeout(this.#recheck);
    if ("sending" in part.dataset) this.#recheck = setTimeout(() => this.isConnected && this.update(), RETRY_MS);
    this.#keepEnd();
    if (part.children.length) load(this.querySelector(".decisions")).catch(() => {});
    this.dispatchEvent(new Event("updated", { bubbles: true }));
    if ("more" in part.dataset) await this.#later();
  }

  async #earlier() {
    const part = await this.#fetch({ until: this.#first });
    const below = this.scrollHeight - this.scrollTop;
    // A call that came along with its result moves up to its own place.
    const entries = [...part.children].map((entry) => this.querySelector(`#${entry.id}`) ?? entry);
    this.querySelector(".entries").prepend(...entries);
    this.#markTroubles();
    this.#beginAt(part);
    this.scrollTop = this.scrollHeight - below;
  }

  #beginAt(part) {
    this.#first = Number(part.dataset.after);
    this.querySelector(".more").hidden = !this.#first;
  }

  #write(text) {
    this.#draft ??= this.appendChild(this.querySelector("template").content.firstElementChild.cloneNode(true));
    this.#draft.querySelector(".bubble").append(text);
    this.#keepEnd();
  }

  #takeDraft() {
    const draft = this.#draft;
    this.#draft = undefined;
    return draft;
  }

  #keepEnd() {
    if (this.#atEnd) this.scrollTop = this.scrollHeight;
  }
});
