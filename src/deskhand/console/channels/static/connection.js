// Polls a channel's state, since its check and its first message come after the page has loaded.
import { refresh } from "../shell/requests.js";

setInterval(() => document.hidden || document.querySelector("[aria-busy=true]") || refresh(), 4000);
