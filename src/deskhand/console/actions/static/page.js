// Reloads the Actions page's lists when the inbox stream reports a change.
import { news } from "../inbox/stream.js";
import { load } from "../shell/requests.js";

news.addEventListener("inbox", () => load(document.getElementById("lists")).catch(() => {}));
