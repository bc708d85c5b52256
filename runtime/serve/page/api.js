// The client of the API that docs/serve.md describes.

import {$, ask} from './dom.js';

const tokenKey = `agentica token ${location.pathname}`;

// A Refusal is the server's answer, where any other error is a failure to reach it.
export class Refusal extends Error {}

export const describe = error => error instanceof Refusal ? error.message : 'the server cannot be reached';

export async function request(method, path, body, signal) {
  for (;;) {
    const token = localStorage.getItem(tokenKey);
    const headers = {'Content-Type': 'application/json', ...token && {Authorization: `Bearer ${token}`}};
    const response = await fetch(`api/${path}`, {method, headers, signal, body: body && JSON.stringify(body)});
    if (response.ok) return response;
    if (response.status !== 401 || response.headers.get('WWW-Authenticate') !== 'Bearer') {
      const {error} = await response.json().catch(() => ({}));
      throw error ? new Refusal(error) : new Error(response.statusText);
    }
    if (token) $('token-hint').textContent = 'That token was refused. Try again.';
    await ask($('ask-token'));
    localStorage.setItem(tokenKey, $('token').value.trim().replace(/[^ -~]/g, '?'));
  }
}

export const json = async (...args) => (await request(...args)).json();

// events yields the events of a stream. EventSource can neither POST nor send a token.
export async function* events(method, path, body, signal) {
  const response = await request(method, `${path}?markdown`, body, signal);
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let partial = '';
  for (let chunk; !(chunk = await reader.read()).done;) {
    const lines = chunk.value.split('\n');
    lines[0] = partial + lines[0];
    partial = lines.pop();
    for (const line of lines) {
      signal.throwIfAborted();
      if (line.startsWith('data: ')) yield JSON.parse(line.slice(6));
    }
  }
}
