// The frame's elements, and the settings that the server wrote into it.

export const settings = JSON.parse(document.body.dataset.settings);
export const part = (id) => document.getElementById(id);
export const randomId = () => crypto.getRandomValues(new Uint32Array(4)).join("-");

export function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

export function icon(name) {
  const svg = part("close").firstElementChild.cloneNode(true);
  svg.firstElementChild.setAttribute("href", `#icon-${name}`);
  return svg;
}
