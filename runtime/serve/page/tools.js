// The catalogue: search, schemas, and trying a tool.

import {describe, json} from './api.js';
import {Card} from './call.js';
import {$, fill, h, icon, markCurrent, plural, sentence} from './dom.js';
import {exact, fields} from './form.js';
import {block, data, indent} from './text.js';

const effects = {readonly: 'Read-only', writes: 'Writes', destructive: 'Destructive'};
const badge = effect => h('span.badge', {'data-effect': effect}, effects[effect]);
const path = name => `tools/${encodeURIComponent(name)}`;
let searching, loading;

export async function open(name, entering) {
  if (entering) search();
  markCurrent($('found'), location.hash);
  $('tools').classList.toggle('chosen', !!name);
  loading?.abort();
  if (!name) {
    fill($('tool'), h('p.empty', 'Choose a tool to see its schemas and try it.'));
    return $('query').focus();
  }
  const {signal} = loading = new AbortController();
  try {
    fill($('tool'), page(await json('GET', `${path(name)}?markdown`, undefined, signal)));
    $('tool').scrollTop = 0;
    $('tool').focus();
  } catch (error) {
    if (!signal.aborted) fill($('tool'), h('p.empty', sentence(describe(error))));
  }
}

async function search() {
  searching?.abort();
  const {signal} = searching = new AbortController();
  try {
    const {tools, total} = await json('GET', `tools?q=${encodeURIComponent($('query').value)}`, undefined, signal);
    fill($('count'), tools.length < total && `${tools.length} of `, plural(total, 'tool'));
    fill($('found'), tools.map(tool => h('a', {href: `#/${path(tool.name)}`},
      h('span.title', h('span.name', tool.name), badge(tool.effect)), h('span.summary', tool.summary))));
    markCurrent($('found'), location.hash);
  } catch (error) {
    if (!signal.aborted) fill($('count'), sentence(describe(error)));
  }
}

function page(tool) {
  const schema = (title, text) => text && h('details.fold', h('summary', title, icon('chevron')), data(text, 'JSON Schema'));
  return h('article',
    h('a.back', {href: '#/tools'}, icon('back'), 'All tools'),
    h('header', h('h2', tool.name), badge(tool.effect), tool.set && h('span.badge', tool.set)),
    h('div.prose', tool.blocks?.map(block)),
    h('div.schemas', schema('Input schema', tool.input), schema('Output schema', tool.output)),
    trial(tool));
}

function trial(tool) {
  const form = fields(exact(tool.input));
  const raw = h('textarea.mono', {'aria-label': 'Arguments as JSON', rows: 8, spellcheck: 'false', hidden: true});
  const outcome = h('div.outcome', {role: 'status'});
  const submit = h('button.button.primary', 'Run');

  async function run(args, approve) {
    submit.disabled = true;
    try {
      const call = await json('POST', path(tool.name), {args, approve});
      const card = new Card({open: true});
      card.show(call);
      if (!call.result) card.ask(({allow}) => void (allow ? run(call.args, true) : fill(outcome)), {simple: true});
      fill(outcome, h('div.calls', card.element));
      card.element.focus();
    } catch (error) {
      fill(outcome, h('p.notice.bad', sentence(describe(error))));
    }
    submit.disabled = false;
  }
  const onsubmit = event => {
    event.preventDefault();
    run(raw.hidden ? form.read() : raw.value, false);
  };
  const onclick = ({currentTarget}) => {
    form.element.hidden = raw.hidden;
    raw.hidden = !raw.hidden;
    raw.value = indent(form.read());
    fill(currentTarget, raw.hidden ? 'Edit as JSON' : 'Back to the form');
  };
  return [
    h('form.trial', {onsubmit}, h('h3', 'Try it', h('small', 'This makes a real call.')), form.element, raw,
      h('div.actions', submit, h('button.button.quiet', {type: 'button', onclick}, 'Edit as JSON'))),
    outcome,
  ];
}

$('query').addEventListener('input', search);
$('finder').addEventListener('keydown', event => {
  const stops = [$('query'), ...$('found').children];
  const step = {ArrowDown: 1, ArrowUp: -1}[event.key];
  if (step) {
    event.preventDefault();
    stops[stops.indexOf(event.target) + step]?.focus();
  } else if (event.key === 'Enter' && event.target === stops[0]) {
    stops[1]?.click();
  }
});
