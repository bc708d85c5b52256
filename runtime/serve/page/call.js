// The card of one tool call.

import {download, fill, h, icon, plural} from './dom.js';
import {brief, code, data, indent, parse, reveal} from './text.js';

const looks = {
  running: ['spin', 'Running'], waiting: ['shield', 'Needs approval'], ok: ['check', ''],
  invalid: ['retry', 'Invalid'], failed: ['cross', 'Failed'], denied: ['ban', 'Denied'],
  skipped: ['ban', 'Not run'], unknown: ['cross', 'Outcome unknown'],
};

const duration = ms => ms < 1 ? '<1 ms' : ms < 1000 ? `${ms} ms` : `${(ms / 1000).toFixed(1)} s`;
const size = bytes => bytes < 1000 ? `${bytes} B` : bytes < 1e6 ? `${Math.round(bytes / 1e3)} kB` : `${(bytes / 1e6).toFixed(1)} MB`;

export class Card {
  #summary = h('summary');
  #body = h('div.body');
  #details = h('details', {ontoggle: () => this.#showBody()}, this.#summary, this.#body);
  #made = h('div.made');
  #files = h('div.files');
  #approval = h('div.approval');
  element = h('div.call', {tabindex: -1, role: 'group'}, this.#details, this.#made, this.#files, this.#approval);

  // fetch(kind, name) resolves to one of the conversation's artifacts or files, as a blob.
  constructor({open = false, fetch} = {}) {
    this.open = open;
    this.fetch = fetch;
  }

  // adopt shows a call that this script made. Of many, only the last few show until the reader asks.
  adopt(card) {
    if (!this.#made.firstChild) this.#made.append(h('button', {onclick: () => this.#made.classList.toggle('all')}));
    this.#made.append(card.element);
    const count = this.#made.children.length - 1;
    fill(this.#made.firstChild, plural(count, 'call'), ' from this script', count > 5 && icon('chevron')).disabled = count <= 5;
  }

  show(call) {
    const {result, decision} = this.call = call;
    const status = result?.status ?? (call.approval && !decision ? 'waiting' : 'running');
    const [mark, label] = looks[status] ?? looks.unknown;
    const source = call.script && parse(call.args)?.code;
    this.python = typeof source === 'string' && source;
    this.element.dataset.status = status;
    this.element.ariaLabel = `${call.tool}: ${label || 'done'}`;
    fill(this.#summary, icon(mark),
      h('span.name', this.python ? 'Python' : reveal(call.tool)),
      h('span.brief', this.python ? reveal(this.python.trim().split('\n', 1)[0]) : brief(call.args)),
      h('span.state', label || (decision?.allow ? 'Approved · ' : '') + duration(result.ms)),
      icon('chevron'));
    fill(this.#files, result?.files?.map((one, i) => file(one, i, this.fetch)));
    fill(this.#approval);
    this.#details.open = this.open || status === 'waiting' || this.#details.open && !this.asked;
    this.asked = status === 'waiting';
    this.#showBody();
  }

  // The body is built only when open, which keeps a long conversation quick to load.
  #showBody() {
    if (!this.#details.open || this.shown === this.call) return;
    const {args, result, decision} = this.shown = this.call;
    const label = {ok: this.python ? 'Output' : 'Result', invalid: 'Feedback', failed: 'Error'}[result?.status] ?? 'Outcome';
    const save = async () => download('result.txt', await this.fetch('artifacts', result.artifact));
    fill(this.#body,
      this.python ? code(this.python.trimEnd(), 'python', 'Code') : data(args || '{}', 'Arguments'),
      result && data(result.text.trimEnd() || '(none)', label),
      result?.artifact && h('p.aside', h('button.button', {onclick: save}, icon('file'), 'Save the whole result')),
      decision && h('p.aside', `${decision.allow ? 'Approved' : 'Denied'} by ${decision.by || 'the application'}`));
  }

  // ask offers the choice, and passes it to decide as {allow, args, reason}.
  ask(decide, {simple = false} = {}) {
    const before = indent(reveal(this.call.args));
    const editor = h('textarea.mono', {'aria-label': 'Arguments', spellcheck: 'false', rows: Math.min(14, before.split('\n').length + 1), hidden: true}, before);
    const reason = h('input', {'aria-label': 'Reason for denying', placeholder: 'Reason, if you deny'});
    const problem = h('p.notice.bad', {role: 'alert', hidden: true});
    const choose = async choice => {
      controls.disabled = true;
      const refused = await decide(choice);
      controls.disabled = false;
      fill(problem, refused).hidden = !refused;
    };
    const edit = event => {
      editor.hidden = false;
      event.currentTarget.remove();
      editor.focus();
    };
    const approve = () => choose({allow: true, args: editor.value === before ? '' : editor.value || '{}'});
    const controls = h('fieldset.actions',
      h('button.button.primary.approve', {onclick: approve}, icon('check'), 'Approve'),
      h('button.button.deny', {onclick: () => choose({allow: false, reason: reason.value})}, 'Deny'),
      !simple && [reason, h('button.button.quiet.edit', {onclick: edit}, 'Edit')]);
    fill(this.#approval, editor, problem, controls);
  }
}

function file({type = '', data = '', name, size: length, artifact}, i, fetch) {
  name ||= `file-${i + 1}.${type.match(/\/(\w+)/)?.[1] ?? 'bin'}`;
  const bytes = () => artifact ? fetch('files', artifact) : Uint8Array.from(atob(data), c => c.charCodeAt(0));
  const chip = h('button.button.file', {onclick: async () => download(name, await bytes())}, icon('file'), h('span', reveal(name)), h('small', size(length)));
  if (!/^image\/(png|jpeg|gif|webp|svg\+xml)$/.test(type) || length > 8e6 || i >= 20) return chip;

  // In an img, even an SVG can run no script and fetch nothing; and a data URL has no origin to lend it.
  const picture = h('div.picture'), reader = new FileReader();
  reader.onload = () => fill(picture, h('img', {src: reader.result, alt: name}));
  Promise.resolve(bytes()).then(content => reader.readAsDataURL(new Blob([content], {type})), () => picture.remove());
  return [picture, chip];
}
