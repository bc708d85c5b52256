// A form for a tool's arguments, from their JSON Schema.

import {h} from './dom.js';
import {parse} from './text.js';

// exact parses JSON so that stringify gives each number back as it was written.
export const exact = text => JSON.parse(text, (_, value, context) =>
  typeof value === 'number' && context && String(value) !== context.source ? JSON.rawJSON(context.source) : value);

// resolve looks through references and "or null", which a form shows as leaving a field empty.
function resolve(schema, root) {
  for (let hops = 0; hops < 8; hops++) {
    const {$ref, anyOf, oneOf, ...rest} = Object(schema);
    const choices = (anyOf ?? oneOf ?? []).filter(choice => choice.type !== 'null');
    if ($ref) schema = {...root.$defs?.[$ref.split('/').pop()], ...rest};
    else if (choices.length === 1) schema = {...choices[0], ...rest};
    else if (choices.length && choices.every(choice => 'const' in Object(choice))) return {...rest, enum: choices.map(choice => choice.const)};
    else break;
  }
  const types = [schema.type ?? []].flat().filter(type => type !== 'null');
  return {...schema, type: types.length === 1 ? types[0] : undefined};
}

let ids = 0;

// field returns an element, and a function that reads its value as JSON, or '' for none.
function field(name, schema, required, root, depth) {
  schema = resolve(schema, root);
  const id = `field-${ids++}`;
  const title = [h('span.name', name), h('small', schema.format ?? schema.type ?? (schema.enum ? '' : 'text or JSON')), required && h('small.required', 'required')];
  const help = schema.description && h('p.help', {id: `${id}-help`}, schema.description);
  if (schema.type === 'object' && schema.properties && depth < 2) {
    const inner = fields(schema, root, depth + 1);
    const read = () => inner.read() === '{}' && !required ? '' : inner.read();
    return {element: h('fieldset.group', h('legend', title), help, inner.element), read};
  }
  const common = {id, name, 'aria-required': String(required), 'aria-describedby': help && help.id};
  const choices = schema.enum ?? (schema.type === 'boolean' && [true, false]);
  const shown = value => typeof value === 'string' ? value : JSON.stringify(value);
  const placeholder = 'default' in schema ? shown(schema.default) : {array: '[ ]', object: '{ }'}[schema.type];
  const input = choices
    ? h('select', common, h('option', {value: ''}, placeholder && `(${placeholder})`), choices.map(value => h('option', {value: JSON.stringify(value)}, shown(value))))
    : ['array', 'object'].includes(schema.type)
      ? h('textarea.mono', {...common, placeholder, rows: 2, spellcheck: 'false'})
      : h('input', {...common, placeholder, autocomplete: 'off'});
  // What is not JSON goes as a string, for the server to mend or explain.
  const quoted = () => !choices && (schema.type === 'string' || parse(input.value) === undefined);
  const read = () => input.value && (quoted() ? JSON.stringify(input.value) : input.value);
  return {element: h('div.field', h('label', {for: id}, title), input, help), read};
}

export function fields(schema, root = schema, depth = 0) {
  schema = resolve(schema, root);
  const all = Object.entries(schema.properties ?? {}).map(([name, property]) =>
    ({name, ...field(name, property, schema.required?.includes(name) ?? false, root, depth)}));
  return {
    element: h('div.fields', all.map(one => one.element)),
    read: () => `{${all.filter(one => one.read()).map(one => `${JSON.stringify(one.name)}:${one.read()}`).join(',')}}`,
  };
}
