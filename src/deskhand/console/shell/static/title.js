// Sets the tab's title: a count of waiting customers, then the page's name. Each is set by itself.
let title = document.title;
let prefix = "";

export function setTitle(text) {
  document.title = prefix + (title = text);
}

export function setTitleCount(count) {
  prefix = count ? `(${count}) ` : "";
  setTitle(title);
}
