// The frame round every page: navigation, search, signing in, and word of an outage.

import { current, go, to } from './address.js';
import { Refusal, signIn, signOut } from './api.js';
import { draw, h } from './dom.js';
import { clock } from './format.js';
import { begin, live, refresh } from './live.js';
import { alerts } from './pages/alerts.js';
import { find } from './pages/find.js';
import { overview } from './pages/overview.js';
import { refused } from './pages/refused.js';
import { report } from './pages/report.js';
import { reports } from './pages/reports.js';
import { run } from './pages/run.js';
import { runs } from './pages/runs.js';
import { schedule, schedules } from './pages/schedules.js';
import { workers } from './pages/workers.js';
import { empty, onSubmit } from './parts/widgets.js';

/** @type {Record<string, Record<string, Page>>} Each section's link leads to its first page. */
const SECTIONS = {
  Overview: { overview },
  Runs: { runs, run, refused, find },
  Workers: { workers },
  Reports: { reports, report },
  Schedules: { schedules, schedule },
  Alerts: { alerts },
};
const PAGES = new Map(Object.values(SECTIONS).flatMap(Object.entries));

const root = /** @type {HTMLElement} */ (document.getElementById('app'));
/** @param {string} selector */
const focusOn = (selector) =>
  /** @type {HTMLElement | null} */ (root.querySelector(selector))?.focus({ preventScroll: true });

function liveSwitch() {
  const state = live.paused ? 'Paused' : live.held ? 'Held' : isOutage() ? 'Away' : 'Live';
  const onclick = () => {
    live.paused = !live.paused;
    refresh();
  };
  const title =
    state === 'Held'
      ? 'Updates wait while you read or select'
      : live.paused
        ? 'Resume updates'
        : 'Pause updates';
  return h('button.live', { class: state.toLowerCase(), key: 'live', title, onclick }, state);
}

function header() {
  const links = Object.entries(SECTIONS).map(([title, pages]) =>
    h(
      'a',
      { href: to(Object.keys(pages)[0]), 'aria-current': current().page in pages && 'page' },
      title,
    ),
  );
  const search = onSubmit(({ id }, form) => {
    form.reset();
    go(to('find', { id: id.trim() }));
  });
  return h(
    'header.top',
    null,
    h('button.skip', { onclick: () => focusOn('main') }, 'Skip to the content'),
    h('a.brand', { href: to('overview') }, h('img', { src: 'icon.svg', alt: '' }), 'Stepchain'),
    h('nav', { 'aria-label': 'Sections' }, links),
    h(
      'form.search',
      { role: 'search', onsubmit: search },
      h('input', {
        name: 'id',
        required: true,
        autocomplete: 'off',
        placeholder: 'Go to an id',
        'aria-label': 'The id of a run or a report',
      }),
      h('kbd', null, '/'),
    ),
    liveSwitch(),
    h('button.quiet', { onclick: () => (signOut(), refresh()) }, 'Sign out'),
  );
}

/** @param {string} why */
function signInPage(why) {
  const onsubmit = onSubmit(({ link }) => {
    if (signIn(link)) return refresh();
    live.trouble = new Refusal('signed_out', 'That has no secret in it. Paste the whole link.');
    live.redraw();
  });
  return h(
    'main.sign-in',
    null,
    h('img', { src: 'icon.svg', alt: '' }),
    h('h1', null, 'Sign in to Stepchain'),
    h(
      'p',
      null,
      'Run ',
      h('code', null, 'engine-ctl ui'),
      ' on the server’s machine. Open the link that it prints, or paste it here to go on to this page.',
    ),
    h(
      'form',
      { onsubmit },
      h('input', {
        name: 'link',
        type: 'password',
        required: true,
        autocomplete: 'off',
        'aria-label': 'The link',
      }),
      h('button.primary', null, 'Sign in'),
    ),
    h('p.bad', { role: 'alert' }, why),
  );
}

const isOutage = () => ['away', 'unavailable'].includes(live.trouble?.code ?? '');

function outage() {
  const shown = live.view && ` This is how things stood at ${clock(live.updatedAt).slice(11)}.`;
  const headline =
    live.trouble?.code === 'away'
      ? 'The server is away.'
      : `Not available: ${live.trouble?.message}.`;
  return h('div.outage', { role: 'alert' }, h('strong', null, headline), shown, ' Trying again…');
}

function content() {
  if (live.view) return live.view();
  if (!live.trouble || isOutage()) return null;
  const title = live.trouble.code === 'not_found' ? 'Not found' : 'This cannot be shown';
  const section = Object.values(SECTIONS).find((pages) => current().page in pages) ?? { overview };
  return empty(
    title,
    live.trouble.message,
    h('br'),
    h('a', { href: to(Object.keys(section)[0]) }, 'Start again'),
  );
}

/** The page and the thing on it: a change of filters is not a change of place. @param {string} address */
const placeOf = (address) =>
  address.split('?')[0] + (address.match(/[?&](?:id|name)=([^&]*)/)?.[1] ?? '');
let drawnPlace = '';

function redraw() {
  const place = placeOf(live.address);
  if (live.trouble?.code === 'signed_out') draw(root, signInPage(live.trouble.message));
  else
    draw(root, [
      header(),
      isOutage() && outage(),
      h(
        'main',
        { key: place, tabindex: -1, 'aria-busy': live.address !== location.hash && 'true' },
        content(),
      ),
    ]);
  document.title = [root.querySelector('h1')?.textContent, 'Stepchain'].filter(Boolean).join(' · ');
  if (place !== drawnPlace) {
    scrollTo(0, 0);
    if (drawnPlace) focusOn('main');
  }
  drawnPlace = place;
}

function arrive() {
  if (location.hash.startsWith('#secret=')) {
    signIn(location.hash);
    history.replaceState(null, '', to('overview'));
  }
  refresh();
  redraw();
}

begin(async (query) => {
  const page = PAGES.get(current().page);
  return page
    ? page(query)
    : () => empty('There is no such page', h('a', { href: to('overview') }, 'Go to the overview'));
}, redraw);
addEventListener('hashchange', arrive);
addEventListener('keydown', (event) => {
  if (event.key !== '/' || document.activeElement?.matches('input, textarea, select')) return;
  event.preventDefault();
  focusOn('.search input');
});
arrive();
