// Runs on the business's page. The visit is kept in that page's own storage, which browsers
// allow even where they block third-party cookies.
(() => {
  const script = document.currentScript;
  if (window.deskhand?.setUser) return;
  const address = new URL(`widget/${script.dataset.channel}`, script.src);
  const key = `deskhand:${script.dataset.channel}`;

  function shelf(name) {
    let held = {};
    const read = () => {
      try { held = JSON.parse(window[name].getItem(key)) ?? {}; } catch { /* storage is off */ }
      return held;
    };
    const write = (changes) => {
      held = { ...read(), ...changes };
      try { window[name].setItem(key, JSON.stringify(held)); } catch { /* storage is off */ }
    };
    return { read, write };
  }
  const browser = shelf("localStorage");
  const tab = shelf("sessionStorage");

  const host = document.createElement("deskhand-chat");
  const root = host.attachShadow({ mode: "open" });
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(`
    :host { all: initial; color-scheme: light dark; }
    button, iframe { position: fixed; right: 20px; z-index: 2147483000; border: 0; }
    button {
      bottom: 20px; width: 56px; height: 56px; padding: 15px; border-radius: 50%; cursor: pointer;
      background: #4f56d6; box-shadow: 0 4px 16px #0004;
    }
    button:focus-visible { outline: 3px solid #949aff; outline-offset: 2px; }
    svg { display: block; fill: none; stroke: #fff; stroke-width: 2; stroke-linecap: round; stroke-linejoin: round; }
    .unread::after {
      content: ""; position: absolute; top: 0; right: 0; width: 12px; height: 12px;
      border: 2px solid #fff; border-radius: 50%; background: #e5384c;
    }
    iframe {
      bottom: 88px; width: 390px; height: min(640px, 100dvh - 108px); border-radius: 16px;
      box-shadow: 0 0 0 1px #8883, 0 12px 40px #0004;
    }
    @media (max-width: 480px), (max-height: 480px) {
      iframe { inset: 0; width: 100%; height: 100%; border-radius: 0; z-index: 2147483001; }
    }
    iframe.fill { inset: 0; width: 100%; height: 100%; border-radius: 0; z-index: 2147483001; }
    @media print { :host { display: none; } }`);
  root.adoptedStyleSheets = [sheet];
  const draw = (name) => document.createElementNS("http://www.w3.org/2000/svg", name);
  const button = root.appendChild(document.createElement("button"));
  const symbol = button.appendChild(draw("svg")).appendChild(draw("path"));
  symbol.parentNode.setAttribute("viewBox", "0 0 24 24");

  let frame, connected, texts, user, token, who, unread, announced;
  let waiting = [];
  const { locale, useBrowserLanguage } = window.chatwootSettings ?? {};
  let language = String(script.dataset.language || (!useBrowserLanguage && locale) || "");
  let open = Boolean(tab.read().open);

  function tell(message) {
    if (connected) frame.contentWindow.postMessage(message, address.origin);
    else waiting.push(message);
  }

  function emit(name, detail) {
    const prefixes = window.$chatwoot === chatwoot ? ["deskhand", "chatwoot"] : ["deskhand"];
    for (const prefix of prefixes) dispatchEvent(new CustomEvent(`${prefix}:${name}`, { detail }));
  }

  // Nothing shows until the frame has answered, which it does only on an allowed website.
  function paint() {
    button.hidden = !texts;
    if (frame) frame.hidden = !(texts && open);
    if (!texts) return;
    frame.title = texts.title;
    host.lang = texts.lang;
    button.className = unread && !open ? "unread" : "";
    button.setAttribute("aria-label", open ? texts.close : unread ? texts.unread : texts.open);
    button.setAttribute("aria-expanded", open);
    symbol.setAttribute("d", open ? "m5 9 7 7 7-7" : "M6 4h12a3 3 0 0 1 3 3v7a3 3 0 0 1-3 3h-7l-5 4v-4a3 3 0 0 1-3-3V7a3 3 0 0 1 3-3z");
  }

  // A new frame holds nothing of the person before, and the old one's late messages go unheard.
  function build() {
    frame?.remove();
    connected = unread = false;
    const src = language ? `${address}?${new URLSearchParams({ language })}` : address;
    frame = Object.assign(document.createElement("iframe"), { src, onload: start });
    root.append(frame);
    paint();
  }

  function start() {
    const first = !announced;
    announced = true;
    if (first) emit("ready"); // first, so that a listener's setUser is known from the start
    if (this !== frame) return;
    const kept = browser.read();
    ({ token, who } = kept);
    connected = true;
    tell({ ...kept, type: "start", user, open, language, writing: tab.read().writing });
    waiting.splice(0).forEach(tell);
  }

  const heard = {
    hello(message) { texts = message.texts; },
    unread(message) { unread = message.unread; },
    seen({ type, ...marks }) { browser.write(marks); },
    fill({ fill }) { frame.className = fill ? "fill" : ""; },
    writing({ writing }) { tab.write({ writing }); },
    visit(message) {
      ({ token, who } = message);
      browser.write({ token, who });
    },
    close() {
      api.toggle("close");
      button.focus();
    },
    error({ code, message }) {
      console.warn(`Deskhand: ${message}`);
      emit("error", { code, message });
    },
  };

  const api = {
    get isOpen() { return open; },
    toggle(state) {
      open = state === "open" || (state !== "close" && !open);
      tab.write({ open });
      paint();
      tell({ type: "toggle", open });
    },
    setUser(identifier, details) {
      user = JSON.parse(JSON.stringify({ ...details, identifier }));
      if (connected) tell({ type: "user", user });
    },
    setLocale(tag) {
      language = String(tag ?? "");
      if (connected) tell({ type: "language", language });
    },
    send(text) {
      api.toggle("open");
      tell({ type: "send", text: String(text) });
    },
    reset() {
      const ended = browser.read().token;
      user = token = who = null;
      open = false;
      // The frame says it again, in case the page's content policy forbids the beacon.
      waiting = [{ type: "signOut", token: ended }];
      browser.write({ token, who, seen: 0, reported: null });
      tab.write({ writing: null, open });
      if (ended) navigator.sendBeacon(`${address}/sign-out`, ended);
      if (frame) build();
    },
  };

  // Chatwoot's other calls do nothing here, but must not break the code around them.
  const chatwoot = Object.create(api);
  for (const name of [
    "setLabel", "removeLabel", "setColorScheme", "toggleBubbleVisibility", "setCustomAttributes",
    "deleteCustomAttribute", "setConversationCustomAttributes", "deleteConversationCustomAttribute",
  ]) chatwoot[name] = () => {};
  window.deskhand = api;
  window.$chatwoot ??= chatwoot;

  button.onclick = () => api.toggle();
  addEventListener("message", ({ source, origin, data }) => {
    if (source !== frame?.contentWindow || origin !== address.origin) return;
    heard[data.type]?.(data);
    paint();
  });
  addEventListener("storage", (event) => {
    if (event.key !== key || !connected) return;
    const kept = browser.read();
    const wasReset = token && !kept.token && !kept.who;
    if (kept.who == who && !wasReset) return tell({ ...kept, type: "adopt", token: (token = kept.token) });
    if (wasReset) tab.write({ writing: null });
    user = null; // another tab has the newer word on who this is
    build();
  });
  // A page that the Back button brings back knows nothing of what happened on later ones.
  addEventListener("pageshow", ({ persisted }) => {
    if (!persisted || !frame) return;
    if (browser.read().who != who) user = null;
    open = Boolean(tab.read().open);
    build();
  });

  function mount() {
    document.body.append(host);
    build();
  }
  if (document.readyState === "loading") addEventListener("DOMContentLoaded", mount);
  else mount();
})();
