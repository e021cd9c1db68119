// The tab's title: the page's name, behind a count of what waits. Each changes without the other.
let title = document.title;
let prefix = "";

export function setTitle(text) {
  document.title = prefix + (title = text);
}

export function setTitleCount(count) {
  prefix = count ? `(${count}) ` : "";
  setTitle(title);
}
