import { byId, h, show } from './dom.js';
import { badge, clock, dateAndClock, fraction, number, since, tone } from './format.js';
import { keyOf, link, place } from './place.js';

const groups = ['Allocated', 'Ready', 'Reserved', 'Starting', 'Failed', 'Stopping', 'Deleted'];

export function showServers({ servers, now }) {
  const here = place();
  const fleet = here.get('fleet');
  show(byId('chosen'), fleet && h('a', { class: 'chip', href: link({ fleet: '', page: '' }), 'aria-label': `Stop showing only ${fleet}` }, `${fleet} ×`));

  const all = groups.reduce((sum, group) => sum + (group === 'Deleted' && !here.has('search') ? 0 : servers.counts[group] ?? 0), 0);
  show(byId('states'), [['', all], ...groups.map((group) => [group, servers.counts[group]])].map(([group, n]) =>
    h('a', { href: link({ state: group, page: '' }), 'aria-current': group === (here.get('state') ?? '') && 'true' },
      group || 'All', ' ', h('span', { class: 'muted' }, number(n)))));

  const newest = here.get('sort') === 'newest' || here.get('state') === 'Deleted';
  const sortable = (label, sort, active) => h('th', { scope: 'col', 'aria-sort': active && 'ascending' }, h('a', { href: link({ sort, page: '' }) }, label));
  show(byId('servers'), servers.rows.length
    ? h('table', { 'aria-labelledby': 'servers-title' },
      h('thead', {}, h('tr', {}, sortable('Name', '', !newest), h('th', { scope: 'col' }, 'State'), sortable('For', 'newest', newest),
        ['Address', 'Node', 'In use'].map((label) => h('th', { scope: 'col' }, label)))),
      h('tbody', {}, servers.rows.map((server) => row(server, now))))
    : h('p', { class: 'empty' }, !servers.loaded ? 'Loading…' : 'No server matches.', servers.loaded && lookUp(here)));

  const first = servers.page * servers.pageRows;
  const turn = (label, page, possible) => h('a', { href: possible && link({ page }), class: possible ? undefined : 'muted' }, label);
  show(byId('pager'), servers.matching > servers.pageRows && [
    h('span', { class: 'muted' }, `${number(first + 1)}–${number(first + servers.rows.length)} of ${number(servers.matching)}`),
    turn('Previous', servers.page - 1, servers.page > 0), turn('Next', servers.page + 1, first + servers.pageRows < servers.matching),
  ]);
}

// lookUp offers history for a whole name, since the table holds only servers that were deleted lately.
function lookUp(here) {
  const text = here.get('search')?.trim() ?? '';
  const server = text.includes('/') ? text : `${here.get('fleet')?.split('/')[0] ?? 'default'}/${text}`;
  return /^[a-z0-9-]+\/[a-z0-9.-]+$/.test(server) && [' ', h('a', { href: link({ server }) }, `Look for ${server} in history`)];
}

function row(server, now) {
  const [usage] = server.usage;
  return h('tr', { 'data-key': `${keyOf(server)} ${server.state === 'Deleted' ? server.since : ''}` },
    h('th', { scope: 'row' }, h('a', { href: link({ server: keyOf(server) }), title: keyOf(server) }, server.name)),
    h('td', {}, badge(server.state), server.reason && h('span', { class: 'reason', title: server.message }, server.reason)),
    h('td', { class: 'figure' }, since(server.since, now)),
    h('td', {}, h('code', {}, server.address)),
    h('td', { class: 'muted' }, server.node),
    h('td', { class: 'figure' }, usage && [fraction(usage), ' ', h('span', { class: 'muted' }, usage.name)]));
}

const kindNames = new Map([['gameserverset', 'set'], ['fleetautoscaler', 'autoscaler'], ['gameserverallocationpolicy', 'policy']]);

export function showFeed({ feed, servers }) {
  show(byId('feed'), feed.length ? feed.map(line) : h('li', { class: 'empty' }, servers.loaded ? 'Nothing has happened lately.' : 'Loading…'));
}

function line(event) {
  // A few words fit beside the name. A sentence gets a line of its own.
  const long = event.detail.length > 20;
  const beside = [event.reason, !long && event.detail].filter(Boolean).join(': ');
  return h('li', { 'data-key': event.id },
    h('time', { datetime: event.time, title: dateAndClock(event.time) }, clock(event.time)),
    h('span', { class: `type ${tone(event.type)}` }, event.type),
    h('span', { class: 'what' },
      event.kind === 'gameserver'
        ? h('a', { href: link({ server: keyOf(event) }) }, event.name)
        : [h('span', { class: 'muted' }, `${kindNames.get(event.kind) ?? event.kind} `), event.name],
      beside && h('span', { class: 'reason', title: beside }, beside),
      long && h('span', { class: 'why muted', title: event.detail }, event.detail)));
}
