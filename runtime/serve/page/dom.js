// Building elements. Strings only ever become text nodes.

export const $ = id => document.getElementById(id);

// h('a.link', {href, onclick}, ...children) makes an element. Empty children are left out.
export function h(name, ...children) {
  const [tag, ...classes] = name.split('.');
  const element = document.createElement(tag);
  element.classList.add(...classes);
  if (children[0]?.constructor === Object) {
    for (const [key, value] of Object.entries(children.shift())) {
      if (key.startsWith('on')) element.addEventListener(key.slice(2), value);
      else if (value !== false && value != null) element.setAttribute(key, value === true ? '' : value);
    }
  }
  return fill(element, children);
}

export function fill(element, ...children) {
  element.replaceChildren();
  for (const child of children.flat(Infinity)) if (child) element.append(child);
  return element;
}

export function icon(name) {
  const make = tag => document.createElementNS('http://www.w3.org/2000/svg', tag);
  const svg = make('svg');
  svg.setAttribute('class', `icon i-${name}`);
  svg.setAttribute('aria-hidden', 'true');
  svg.appendChild(make('use')).setAttribute('href', `#i-${name}`);
  return svg;
}

export function copyButton(text) {
  const onclick = async () => {
    await navigator.clipboard.writeText(text());
    fill(button, icon('check'));
    setTimeout(() => fill(button, icon('copy')), 1200);
  };
  const button = h('button.ghost.copy', {type: 'button', 'aria-label': 'Copy', title: 'Copy', onclick}, icon('copy'));
  return navigator.clipboard && button;
}

export function download(name, bytes) {
  // As an octet stream it can only be saved, never shown as a page of this origin.
  const href = URL.createObjectURL(new Blob([bytes], {type: 'application/octet-stream'}));
  h('a', {href, download: name}).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

// ask shows a dialog, and resolves to the value of the button that closed it.
export function ask(dialog) {
  dialog.returnValue = '';
  if (!dialog.open) dialog.showModal();
  return new Promise(resolve => dialog.addEventListener('close', () => resolve(dialog.returnValue), {once: true}));
}

export function markCurrent(container, href) {
  for (const link of container.querySelectorAll('a')) link.ariaCurrent = link.getAttribute('href') === href ? 'page' : null;
}

export const plural = (n, noun) => `${n.toLocaleString('en')} ${noun}${n === 1 ? '' : 's'}`;
export const sentence = text => text[0].toUpperCase() + text.slice(1) + (/[.!?]$/.test(text) ? '' : '.');
