// Asks the server once a second for what is on the screen, and not at all while the tab is hidden or paused.
import { showDetail, showDetailText } from './detail.js';
import { byId, show } from './dom.js';
import { showFleets, showTotals } from './fleets.js';
import { link, place } from './place.js';
import { showFeed, showServers } from './servers.js';

const interval = 1000;
const loadingInterval = 150;
const patience = 30000;
// History runs a moment behind, so a timeline that lacks the latest change is asked for again, this many times.
const detailAttempts = 4;

let view;
let pointer;
let paused = false;
let timer;
let asking;
let open = {};

class Refusal extends Error {}

async function get(path, signal) {
  const reply = await fetch(path, { signal: AbortSignal.any([AbortSignal.timeout(patience), signal ?? []].flat()) });
  if (!reply.ok) throw new Refusal(await reply.text());
  return reply.json();
}

const explain = (error) => (error instanceof Refusal ? error.message : 'The dashboard does not answer. This is the last that was known.');

function showStatus(problem) {
  const status = byId('status');
  const [text, kind] = problem ? ['Out of date', 'failed'] : paused ? ['Paused', 'starting'] : ['Live', 'ready'];
  status.className = `status ${kind}`;
  show(status, text);
  byId('problem').hidden = !problem;
  show(byId('problem'), problem);
}

async function refresh() {
  clearTimeout(timer);
  asking?.abort();
  const mine = (asking = new AbortController());
  let wait = interval;
  try {
    view = await get(`api/view?${place()}`, mine.signal);
    draw();
    if (!view.problem && !(view.servers.loaded && view.fleets.loaded)) wait = loadingInterval;
  } catch (error) {
    if (mine.signal.aborted) return;
    showStatus(explain(error));
  }
  if (!document.hidden && (!paused || wait === loadingInterval)) timer = setTimeout(refresh, wait);
}

function draw() {
  showStatus(view.problem);
  show(byId('scope'), view.namespace ? `namespace ${view.namespace}` : 'all namespaces');
  showTotals(view);
  showFleets(view, pointer);
  showServers(view);
  // A line must not move away from under the mouse or the keyboard.
  const held = byId('feed').matches(':hover, :has(:focus-visible)') && byId('feed').querySelector('[data-key]') !== null;
  byId('held').hidden = !held;
  if (!held) showFeed(view);
  if (open.detail) showDetail(open.detail, view.now);
  if (open.wanted !== view.servers.version) Object.assign(open, { wanted: view.servers.version, attempts: 0 });
  if (open.key && (!open.detail || (open.wanted && open.detail.version !== open.wanted))) loadDetail(open);
}

async function loadDetail(server) {
  if (server.loading || server.attempts++ >= detailAttempts) return;
  server.loading = true;
  try {
    server.detail = await get(`api/servers/${server.key.split('/').map(encodeURIComponent).join('/')}`);
    if (server === open) showDetail(server.detail, view?.now ?? Date.now());
  } catch (error) {
    if (server === open && !server.detail) showDetailText(explain(error));
  }
  server.loading = false;
}

function arrive() {
  const here = place();
  for (const [id, name] of searches) {
    if (byId(id).value !== (here.get(name) ?? '')) byId(id).value = here.get(name) ?? '';
  }
  const key = here.get('server');
  if (key !== open.key) {
    open = { key, attempts: 0 };
    if (key) {
      show(byId('drawer-title'), key.split('/').pop());
      showDetailText('Loading…');
      if (!byId('drawer').open) byId('drawer').showModal();
      loadDetail(open);
    } else {
      byId('drawer').close();
    }
  }
  refresh();
}

const searches = [['search', 'search'], ['fleet-search', 'fleets']];
for (const [id, name] of searches) {
  byId(id).addEventListener('input', (event) => {
    history.replaceState(null, '', link({ [name]: event.target.value, page: '' }));
    refresh();
  });
}

byId('pause').addEventListener('click', (event) => {
  paused = !paused;
  show(event.target, paused ? 'Resume' : 'Pause');
  refresh();
});

byId('close').addEventListener('click', () => byId('drawer').close());
byId('drawer').addEventListener('click', (event) => event.target === byId('drawer') && byId('drawer').close());
byId('drawer').addEventListener('close', () => {
  if (place().has('server') && !byId('drawer').open) location.hash = link({ server: '' });
});

function point(event) {
  const plot = event.type === 'pointermove' && event.target.closest('.plot');
  if (!plot && !pointer) return;
  const box = plot && plot.getBoundingClientRect();
  pointer = plot ? { key: plot.closest('.card').dataset.key, across: (event.clientX - box.left) / box.width } : undefined;
  showFleets(view, pointer);
}
byId('fleets').addEventListener('pointermove', point);
byId('fleets').addEventListener('pointerleave', point);

function setTheme(theme) {
  byId('theme').value = document.documentElement.dataset.theme = theme;
}
try {
  setTheme(localStorage.getItem('theme') ?? '');
} catch {
  // A browser that forbids storage follows the system.
}
byId('theme').addEventListener('change', (event) => {
  setTheme(event.target.value);
  localStorage.setItem('theme', event.target.value);
});

addEventListener('hashchange', arrive);
document.addEventListener('visibilitychange', () => !document.hidden && !paused && refresh());
arrive();
