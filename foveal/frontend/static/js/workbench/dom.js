export const setup = JSON.parse(document.getElementById("setup").textContent);
export const part = (name) => document.querySelector(`[data-part="${name}"]`);
export const randomName = () => Math.random().toString(36).slice(2);

/** Strings among the children stay text. */
export function element(tag, attributes = {}, ...children) {
  const made = tag === "path" ? document.createElementNS("http://www.w3.org/2000/svg", tag) : document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) if (value != null) made.setAttribute(name, value);
  made.append(...children.filter((child) => child != null));
  return made;
}

let fading;

/** Show a message over the image. One that reports lost work stays until the next. */
export function say(text, { lasting = false } = {}) {
  clearTimeout(fading);
  part("message").textContent = text;
  if (!lasting) fading = setTimeout(() => (part("message").textContent = ""), 4000);
}
