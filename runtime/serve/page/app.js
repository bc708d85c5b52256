// The frame: routes, saved conversations, the theme and the keyboard.

import {describe, json, request} from './api.js';
import * as chat from './chat.js';
import {$, ask, fill, h, icon, markCurrent} from './dom.js';
import * as tools from './tools.js';

const root = document.documentElement;
let info = {title: 'Agentica'}, conversations = [];

function route() {
  const [, view, name = ''] = location.hash.split('/');
  const browsing = view === 'tools' && info.catalogue, entering = $('tools').hidden;
  $('tools').hidden = !browsing;
  $('chat').hidden = $('usage').hidden = !!browsing;
  showMenu(false);
  if (browsing) {
    chat.close();
    tools.open(decodeURIComponent(name), entering);
  } else {
    chat.open(view === 'c' ? name.replace(/[^\w-]/g, '') : '');
  }
  label();
}

function label() {
  const current = conversations.find(({id}) => location.hash === `#/c/${id}`);
  const heading = $('tools').hidden ? current?.title : 'Tools';
  fill($('heading'), heading ?? 'New conversation');
  document.title = heading ? `${heading} · ${info.title}` : info.title;
  markCurrent($('sidebar'), $('tools').hidden ? location.hash || '#/' : '#/tools');
}

function age(updated) {
  const days = Math.ceil((new Date().setHours(0, 0, 0, 0) - new Date(updated)) / 86_400_000);
  return days <= 0 ? 'Today' : days === 1 ? 'Yesterday' : days <= 7 ? 'Past week' : 'Earlier';
}

async function list() {
  ({conversations} = await json('GET', 'conversations').catch(() => ({conversations})));
  const focused = $('conversations').querySelector('a:focus')?.hash;
  const groups = Map.groupBy(conversations, ({updated}) => age(updated));
  fill($('conversations'), [...groups].map(([name, members]) => [h('h2', name), h('ul', members.map(item))]));
  $('conversations').querySelector(`a[href="${focused}"]`)?.focus();
  label();
}

function item({id, title}) {
  async function onclick() {
    fill($('doomed'), title);
    if (!await ask($('ask-delete'))) return;
    try {
      await request('DELETE', `conversations/${id}`);
      if (location.hash === `#/c/${id}`) location.hash = '#/';
    } catch (error) {
      chat.complain(describe(error));
    }
    list();
  }
  return h('li', h('a.nav', {href: `#/c/${id}`, title}, h('span', title)),
    h('button.ghost', {'aria-label': `Delete ${title}`, onclick}, icon('trash')));
}

function showMenu(shown) {
  document.body.classList.toggle('menu', shown);
  $('menu').ariaExpanded = document.querySelector('main').inert = shown;
  if (shown) $('new').focus();
}

root.dataset.theme = localStorage.getItem('agentica theme') ?? '';
$('theme').addEventListener('click', () => {
  const system = matchMedia('(prefers-color-scheme: dark)').matches ? 'dark' : 'light';
  const next = (root.dataset.theme || system) === 'dark' ? 'light' : 'dark';
  localStorage.setItem('agentica theme', root.dataset.theme = next === system ? '' : next);
});
$('menu').addEventListener('click', () => showMenu(true));
$('scrim').addEventListener('click', () => showMenu(false));
$('sidebar').addEventListener('click', event => event.target.closest('a') && showMenu(false));
$('skip').addEventListener('click', () => $($('tools').hidden ? 'message' : 'query').focus());
addEventListener('keydown', event => {
  if (event.key === 'Escape' && document.body.matches('.menu')) {
    showMenu(false);
    $('menu').focus();
  } else if (event.key === 'k' && (event.ctrlKey || event.metaKey) && info.catalogue) {
    event.preventDefault();
    location.hash = '#/tools';
    $('query').select();
  }
});
addEventListener('hashchange', route);
addEventListener('conversations', list);

try {
  info = await json('GET', 'info');
  fill($('name'), info.title);
  fill($('user'), info.user);
  $('open-tools').hidden = $('tools-hint').hidden = !info.catalogue;
  route();
  await list();
} catch (error) {
  route();
  chat.complain(describe(error));
}
document.body.classList.add('ready');
