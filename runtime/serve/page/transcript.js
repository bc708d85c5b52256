// Turns a conversation's events into elements.

import {request} from './api.js';
import {Card} from './call.js';
import {copyButton, fill, h, icon, plural, sentence} from './dom.js';
import {block} from './text.js';

const tokens = n => n.toLocaleString('en', {notation: n < 10_000 ? 'standard' : 'compact'});

class Usage {
  input = 0; output = 0; cacheRead = 0; requests = 0; estimated = false;

  add({input = 0, output = 0, cacheRead = 0, estimated}) {
    this.input += input;
    this.output += output;
    this.cacheRead += cacheRead;
    this.requests++;
    this.estimated ||= estimated;
  }

  get total() { return this.requests ? `${this.estimated ? '≈ ' : ''}${tokens(this.input + this.output)} tokens` : ''; }

  get detail() {
    const cached = this.cacheRead ? ` (${tokens(this.cacheRead)} cached)` : '';
    return this.requests ? `${this.estimated ? '≈ ' : ''}${tokens(this.input)} in${cached} · ${tokens(this.output)} out · ${plural(this.requests, 'request')}` : '';
  }
}

const fold = (title, body) => h('details.fold', h('summary', title, icon('chevron')), body);

export class Transcript {
  element = h('div');
  usage = new Usage();
  cards = new Map();
  // The reply in progress: the element that takes the next piece, and all that a reset discards.
  #piece;
  #draft = [];
  #turn;
  #notice;

  // resume(decisions) carries on with the turn, and resolves to the reason if it cannot.
  constructor(id, resume) {
    this.id = id;
    this.resume = resume;
  }

  get lastReply() { return this.#turn?.text ?? ''; }

  apply(event) {
    this.#notice?.remove();
    if (event.type === 'text' || event.type === 'reasoning') return this.#stream(event);
    if (event.type === 'reset') this.discardDraft();
    this.#piece = null;
    if (event.type !== 'end') this.#draft = [];
    if (event.call) return this.#call(event.call);
    switch (event.type) {
      case 'input': return this.#begin(event.text);
      case 'usage':
        this.usage.add(event.usage);
        return this.#turn.usage.add(event.usage);
      case 'select': return this.#add(fold(`Shortlisted ${plural(event.tools?.length ?? 0, 'tool')}`, h('p.chips', event.tools?.map(name => h('code', name)))));
      case 'feedback': return this.#add(fold('The answer was sent back', h('p', event.text)));
      case 'compact': return this.#add(fold('Earlier messages were summarised', h('p', event.text)));
      case 'end': return this.#end(event);
    }
  }

  // discardDraft removes a reply that was never finished, which the server has not kept.
  discardDraft() { this.#draft.splice(0).forEach(element => element.remove()); }

  #add(element) { return this.#turn.body.appendChild(element); }

  #begin(text) {
    this.#sign();
    this.#turn = {body: h('div.answer'), footer: h('footer'), usage: new Usage(), text: ''};
    this.element.append(h('article.turn', h('p.user', {dir: 'auto'}, text), this.#turn.body, this.#turn.footer));
  }

  #sign() {
    const turn = this.#turn;
    if (turn) fill(turn.footer, turn.text && copyButton(() => turn.text), h('span', turn.usage.detail));
  }

  #stream({type, text, from = 0, blocks = []}) {
    if (this.#piece?.type !== type) {
      const element = type === 'text' ? h('div.prose', {dir: 'auto'}) : h('p');
      this.#draft.push(this.#add(type === 'text' ? element : fold('Reasoning', element)));
      this.#piece = {type, element, text: ''};
    }
    const {element} = this.#piece;
    if (type === 'reasoning') return element.append(text);
    this.#turn.text = this.#piece.text += text;
    while (element.children.length > from) element.lastChild.remove();
    for (const node of blocks) element.append(block(node));
  }

  #call(call) {
    if (!this.cards.has(call.id)) {
      const fetch = async (kind, name) => (await request('GET', `conversations/${this.id}/${kind}/${encodeURIComponent(name)}`)).blob();
      const card = new Card({fetch, open: call.script});
      const parent = this.cards.get(call.parent), last = this.#turn.body.lastChild;
      if (parent) parent.adopt(card);
      else (last?.matches('.calls') ? last : this.#add(h('div.calls'))).append(card.element);
      this.cards.set(call.id, card);
    }
    this.cards.get(call.id).show(call);
  }

  #end({state, pending = [], resumable, error}) {
    this.#sign();
    for (const call of pending) this.cards.get(call)?.ask(choice => this.resume([{call, ...choice}]));
    if (state !== 'stopped' && !error) return;
    const again = resumable && state !== 'paused' && h('button.button', {onclick: () => this.resume([])}, error ? 'Try again' : 'Continue');
    this.#notice = this.#add(h(error ? 'div.notice.bad' : 'div.notice', h('span', error ? sentence(error) : 'Stopped.'), again));
  }
}
