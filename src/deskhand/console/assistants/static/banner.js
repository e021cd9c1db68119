// Polls the banner about model downloads: often while a model is being prepared, seldom otherwise.
import { load } from "../shell/requests.js";

const banner = document.getElementById("preparing");
let timer;

async function look() {
  if (!document.hidden) await load(banner, "/console/preparing").catch(() => {});
  banner.hidden = !banner.childElementCount;
  lookIn(banner.querySelector("p:not(.bad)") ? 1500 : 10_000);
}

function lookIn(milliseconds) {
  clearTimeout(timer);
  timer = setTimeout(look, milliseconds);
}

// What was just sent may be what starts a download.
for (const name of ["sent", "visibilitychange"]) document.addEventListener(name, () => lookIn(700));
look();
