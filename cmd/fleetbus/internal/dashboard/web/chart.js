import { h, svg } from './dom.js';
import { clock, compact, number } from './format.js';

const width = 600;
const height = 100;

// ceiling is a round, even number above n.
function ceiling(n) {
  const unit = Math.max(2, 10 ** Math.floor(Math.log10(Math.max(n, 1))) / 5);
  return Math.max(4, (Math.floor(n / unit) + 1) * unit);
}

// chart stacks Ready on Allocated, under a line for the desired size. pointer is how far across it the mouse is, if at all.
export function chart(fleet, now, minutes, pointer) {
  const { points } = fleet;
  const end = Math.floor(new Date(now) / 1000) + 1;
  const start = end - 1 - minutes * 60;
  const top = ceiling(Math.max(0, ...points.map((p) => Math.max(p.desired, p.ready + p.allocated))));
  const x = (at) => (((Math.min(at, end) - start) / (end - start)) * width).toFixed(1);
  const y = (n) => (height - (n / top) * height).toFixed(1);
  const line = (value) => `${points.map((p, i) => `${i ? `H${x(p.at)}V` : `M${x(p.at)},`}${y(value(p))}`).join('')}H${width}`;
  const back = (value) => `${points.map((p) => `V${y(value(p))}H${x(p.at)}`).reverse().join('')}Z`;
  const allocated = (p) => p.allocated;
  const both = (p) => p.allocated + p.ready;
  const range = (value) => `${number(Math.min(...points.map(value)))} to ${number(Math.max(...points.map(value)))}`;

  const at = start + pointer * (end - start);
  const pointed = pointer === undefined ? undefined : points.findLast((p) => p.at <= at);
  const label = `Over ${minutes} minutes, Allocated ranged from ${range(allocated)} and Ready from ${range((p) => p.ready)}.`;
  return h('div', { class: 'chart' },
    h('div', { class: 'scale', 'aria-hidden': true }, [top, top / 2, 0].map((n) => h('span', {}, compact(n)))),
    svg('svg', { class: 'plot', viewBox: `0 0 ${width} ${height}`, preserveAspectRatio: 'none', role: 'img', 'aria-label': label },
      svg('path', { class: 'grid', d: `M0,0H${width}M0,${height / 2}H${width}M0,${height}H${width}` }),
      svg('path', { class: 'area ready', d: line(both) + back(allocated) }),
      svg('path', { class: 'area allocated', d: line(allocated) + back(() => 0) }),
      svg('path', { class: 'line desired', d: line((p) => p.desired) }),
      svg('path', { class: 'line ready', d: line(both) }),
      svg('path', { class: 'line allocated', d: line(allocated) }),
      pointed && svg('path', { class: 'line cursor', d: `M${x(at)},0V${height}` })),
    h('div', { class: 'axis', 'aria-hidden': true }, pointed
      ? h('span', { class: 'reading' }, `${clock(at * 1000)} · ${number(pointed.allocated)} Allocated · ${number(pointed.ready)} Ready · ${number(pointed.desired)} desired`)
      : [h('span', {}, `${minutes} min ago`), h('span', {}, 'now')]));
}
