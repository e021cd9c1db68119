// Keeps the lists current.
import { news } from "../inbox/stream.js";
import { load } from "../shell/requests.js";

news.addEventListener("inbox", () => load(document.getElementById("lists")).catch(() => {}));
