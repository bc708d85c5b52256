// The conversation on show: its stream, its composer and its scrolling.

import {Refusal, describe, events, request} from './api.js';
import {$, fill, sentence} from './dom.js';
import {Transcript} from './transcript.js';

const message = $('message'), scroller = $('scroller');
let transcript, connection, running = false, pinned = true;

const changed = () => dispatchEvent(new Event('conversations'));
const draftKey = () => `agentica draft ${location.pathname} ${transcript.id}`;

// open shows a conversation, or without an id an empty one.
export function open(id = '') {
  connection?.abort();
  show(new Transcript(id, resume));
  setDraft(sessionStorage.getItem(draftKey()) ?? '');
  setRunning(false);
  complain();
  pinned = true;
  $('welcome').hidden = !!id;
  if (id) follow('GET', '');
  focus();
}

export function close() { connection?.abort(); }

// A phone's keyboard would cover the conversation.
function focus() { if (matchMedia('not (pointer: coarse)').matches) message.focus(); }

function show(next) {
  transcript = next;
  fill($('transcript'), next.element);
  fill($('usage'));
}

function setRunning(on) {
  if (document.activeElement === $(on ? 'send' : 'stop')) focus();
  running = $('send').hidden = on;
  $('stop').hidden = !on;
  $('transcript').ariaBusy = on;
}

function setDraft(text) {
  if (message.value !== text) message.value = text;
  if (text) sessionStorage.setItem(draftKey(), text);
  else sessionStorage.removeItem(draftKey());
  $('send').disabled = !text.trim();
  message.style.height = 'auto';
  message.style.height = `${message.scrollHeight}px`;
}

export function complain(text) { fill($('problem'), text && sentence(text)).hidden = !text; }

// follow reads a stream to its end. If the connection breaks, it loads the conversation
// afresh until it is back. It resolves to the reason if a POST was not taken.
async function follow(method, path, body, onTaken) {
  connection?.abort();
  const {signal} = connection = new AbortController();
  if (method === 'POST') setRunning(true);
  for (let wait = 250; ; wait = Math.min(2 * wait, 5000)) {
    let taken = false;
    try {
      for await (const event of events(method, transcript.id ? `conversations/${transcript.id}${path}` : 'conversations', body, signal)) {
        if (!taken) {
          taken = true;
          if (method === 'GET') show(new Transcript(event.id, resume));
          else onTaken?.();
          begin(event.id);
        }
        transcript.apply(event);
        if (event.type === 'usage') fill($('usage'), transcript.usage.total).title = transcript.usage.detail;
        if (event.type === 'end') return end(event);
      }
    } catch (error) {
      if (signal.aborted) return;
      if (error instanceof Refusal || method === 'POST' && !taken) {
        setRunning(false);
        return method === 'POST' ? describe(error) : complain(`this conversation cannot be opened: ${describe(error)}`);
      }
    }
    complain('the connection was lost. Reconnecting');
    await new Promise(resolve => setTimeout(resolve, wait));
    if (signal.aborted) return;
    [method, path, body] = ['GET', '', undefined];
  }
}

function begin(id) {
  transcript.id = id;
  history.replaceState(null, '', `#/c/${id}`);
  $('welcome').hidden = true;
  setRunning(true);
  complain();
  changed();
}

function end({state, pending = [], error}) {
  setRunning(false);
  const card = transcript.cards.get(pending[0]);
  fill($('announcer'), card ? `${card.call.tool} needs approval` : error ?? (state === 'done' ? transcript.lastReply : 'Stopped'));
  // The card takes the focus and not its button, so that a stray Enter approves nothing.
  if (card && !message.value) card.element.focus({preventScroll: true});
  else if (document.activeElement === document.body) focus();
}

async function resume(decisions) {
  if (running) return 'The turn is running. Decide when it pauses.';
  pinned = true;
  const refused = await follow('POST', '/resume', {decisions}, () => transcript.discardDraft());
  if (!decisions.length) complain(refused);
  return refused;
}

function stop() {
  if (running && transcript.id) request('POST', `conversations/${transcript.id}/stop`).catch(error => complain(describe(error)));
}

$('composer').addEventListener('submit', async event => {
  event.preventDefault();
  const text = message.value;
  if (running || !text.trim()) return;
  pinned = true;
  // The draft is kept until the server has it.
  const refused = await follow('POST', '/messages', {text}, () => setDraft(message.value.replace(text, '')));
  if (refused) complain(refused);
});
message.addEventListener('input', () => setDraft(message.value));
message.addEventListener('keydown', event => {
  if (event.key !== 'Enter' || event.shiftKey || event.isComposing || matchMedia('(pointer: coarse)').matches) return;
  event.preventDefault();
  $('composer').requestSubmit();
});
$('stop').addEventListener('click', stop);
$('chat').addEventListener('keydown', event => event.key === 'Escape' && !event.isComposing && stop());

// The view keeps to the end until the reader scrolls up or opens something.
let lastTop = 0;
scroller.addEventListener('scroll', () => {
  const {scrollTop, scrollHeight, clientHeight} = scroller;
  pinned = scrollHeight - scrollTop - clientHeight < 24 || pinned && scrollTop >= lastTop;
  lastTop = scrollTop;
});
scroller.addEventListener('click', event => { if (event.target.closest('summary')) pinned = false; });
const keepPinned = new ResizeObserver(() => { if (pinned) scroller.scrollTop = scroller.scrollHeight; });
keepPinned.observe($('transcript'));
keepPinned.observe(scroller);
