// Showing Markdown, JSON and code.

import {copyButton, h} from './dom.js';

const tags = new Set('p h1 h2 h3 h4 h5 h6 blockquote ul ol li em strong del code hr span table tr th td a'.split(' '));

// block builds one node of the tree that the server makes of Markdown.
export function block({tag, text = '', arg = '', children = []}) {
  if (tag === 'pre') return code(text.trimEnd(), arg, arg || 'text');
  const content = [text, children.map(block)];
  if (!tags.has(tag)) return content;
  switch (tag) {
    case 'a': return h('a', {href: /^(https?|mailto):/.test(arg) && arg, title: arg, target: '_blank', rel: 'noopener noreferrer'}, content);
    case 'ol': return h('ol', {start: arg}, content);
    case 'th': case 'td': return h(tag, {'data-align': arg}, content);
    case 'table': return h('div.table', {tabindex: 0}, h('table', content));
    default: return h(tag, content);
  }
}

const string = String.raw`"[^"\\\n]*(?:\\.[^"\\\n]*)*"`;
const number = String.raw`-?\b\d[\d_]*(?:\.\d+)?(?:[eE][+-]?\d+)?`;
const words = list => String.raw`\b(?:${list.replaceAll(' ', '|')})\b`;
const grammar = parts => new RegExp(Object.entries(parts).map(([kind, pattern]) => `(?<${kind}>${pattern})`).join('|'), 'g');
const grammars = new Map(Object.entries({
  json: grammar({key: `${string}(?=:)`, string, number, keyword: words('true false null')}),
  python: grammar({
    comment: '#.*', string: `"""[^]*?"""|'''[^]*?'''|${string}|${string.replaceAll('"', "'")}`, number,
    keyword: words('and as assert async await break class continue def del elif else except finally for from if import in is lambda not or pass raise return try while with yield True False None'),
  }),
  go: grammar({
    comment: '//.*', string: `${string}|\`[^\`]*\``, number,
    keyword: words('break case chan const continue default defer else for func go if import interface map package range return select struct switch type var true false nil'),
  }),
}));

function highlight(source, language) {
  if (!grammars.has(language) || source.length > 40_000) return source;
  const parts = [];
  let at = 0;
  for (const match of source.matchAll(grammars.get(language))) {
    const kind = Object.keys(match.groups).find(name => match.groups[name]);
    parts.push(source.slice(at, match.index), h(`span.${kind}`, match[0]));
    at = match.index + match[0].length;
  }
  return [parts, source.slice(at)];
}

// reveal spells out the characters that hide or reorder text, so that what is approved is what was read.
export const reveal = text => text.replace(/[\p{Bidi_Control}\u200b\u2060-\u2064\ufeff\u{e0000}-\u{e007f}]/gu,
  found => found.split('').map(unit => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`).join(''));

export function code(source, language, label) {
  return h('figure.code',
    h('figcaption', h('span', label), copyButton(() => source)),
    h('pre', highlight(reveal(source), language)));
}

export function parse(text) {
  try { return JSON.parse(text); } catch { return undefined; }
}

// indent lays JSON out token by token, since parsing it would round large numbers.
export function indent(text) {
  if (parse(text) === undefined) return text;
  let depth = 0;
  const line = change => '\n' + '  '.repeat(Math.min(depth += change, 40));
  return text.replace(new RegExp(String.raw`${string}|\{\s*\}|\[\s*\]|[{}[\],:]|\s+`, 'g'), token => {
    switch (token) {
      case '{': case '[': return token + line(1);
      case '}': case ']': return line(-1) + token;
      case ',': return token + line(0);
      case ':': return ': ';
      default: return token.trim();
    }
  });
}

// data shows a tool's arguments or result, which may or may not be JSON.
export const data = (text, label) => code(indent(text), parse(text) === undefined ? '' : 'json', label);

// brief puts arguments on one line, without the braces and the quotes around keys.
export function brief(args) {
  const pattern = new RegExp(String.raw`(${string})(\s*:\s*)?|,\s*`, 'g');
  return reveal(args.trim().replace(/^\{([^]*)\}$/, '$1').slice(0, 200))
    .replace(pattern, (_, quoted, colon) => colon ? `${quoted.slice(1, -1)}: ` : quoted ?? ', ');
}
