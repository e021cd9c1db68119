// Keeps the lists current, unless something in them is being pressed or copied.
import { news } from "../inbox/stream.js";
import { load } from "../shell/requests.js";
import "./decisions.js";

const lists = document.getElementById("lists");
news.addEventListener("inbox", () => {
  if (getSelection().isCollapsed && !lists.querySelector(":active")) load(lists).catch(() => {});
});
