// Sorts and filters the tables, and shows the values of the charts. The page is complete without it.
'use strict';

const make = (tag, properties) => Object.assign(document.createElement(tag), properties);

// An empty cell comes last in either direction.
function sortBy(table, heading) {
  const isNumber = heading.classList.contains('n'), before = heading.getAttribute('aria-sort');
  const falls = before ? before === 'ascending' : isNumber;
  const text = row => row.cells[heading.cellIndex].textContent;
  const compare = (a, b) => isNumber ? a - b : a.localeCompare(b, undefined, {numeric: true});
  const rows = [...table.tBodies[0].rows];
  rows.sort((a, b) => !text(a) - !text(b) || (falls ? -1 : 1) * compare(text(a), text(b)));
  for (const other of table.tHead.rows[0].cells) other.removeAttribute('aria-sort');
  heading.setAttribute('aria-sort', falls ? 'descending' : 'ascending');
  table.tBodies[0].append(...rows);
}

function enliven(table) {
  const rows = table.tBodies[0].rows, first = table.querySelectorAll('tbody tr:not([hidden])').length;
  const filter = make('input', {type: 'search', placeholder: 'Filter the rows', ariaLabel: 'Filter the rows'});
  const more = make('button', {hidden: first === rows.length});
  const cut = table.closest('.data').querySelector('.cut');
  let showsAll = false;
  function show() {
    const wanted = filter.value.toLowerCase();
    const fits = cell => (cell.title + ' ' + cell.textContent).toLowerCase().includes(wanted);
    let count = 0;
    for (const row of rows) row.hidden = ![...row.cells].some(fits) || (count++ >= first && !showsAll && !wanted);
    more.textContent = `Show ${showsAll ? first : rows.length} rows`;
    if (cut) cut.textContent = `${table.querySelectorAll('tbody tr:not([hidden])').length} of ${cut.dataset.rows} rows` +
      (rows.length < cut.dataset.rows ? `; sorting and filtering cover the first ${rows.length}.` : '.');
  }
  filter.oninput = show;
  more.onclick = () => { showsAll = !showsAll; show(); };
  for (const heading of table.tHead.rows[0].cells) {
    const button = make('button', {textContent: heading.textContent, title: 'Sort by this column'});
    button.onclick = () => { sortBy(table, heading); show(); };
    heading.replaceChildren(button);
  }
  const tools = make('p', {className: 'tools', hidden: rows.length < 7});
  tools.append(filter, more);
  table.parentNode.before(tools);
  show();
}

// Shows the value of the point nearest to the pointer or the finger.
function showValues(figure) {
  const tip = figure.appendChild(make('output', {hidden: true}));
  figure.onpointerleave = event => { tip.hidden = event.pointerType === 'mouse'; };
  figure.onpointermove = figure.onpointerdown = event => {
    let nearest = null, least = 60;
    for (const point of figure.querySelectorAll('.hint')) {
      const box = point.getBoundingClientRect(), x = box.x + box.width / 2, y = box.y + box.height / 2;
      const distance = Math.hypot(x - event.clientX, y - event.clientY);
      if (box.width && distance < least) [nearest, least] = [{point, x, y}, distance];
    }
    tip.hidden = !nearest;
    if (!nearest) return;
    const frame = figure.getBoundingClientRect();
    tip.textContent = nearest.point.ariaLabel;
    tip.style.left = 0;
    tip.style.left = Math.max(0, Math.min(nearest.x - frame.x - tip.offsetWidth / 2, frame.width - tip.offsetWidth)) + 'px';
    tip.style.top = nearest.y - frame.y - tip.offsetHeight - 10 + 'px';
  };
  // The browser's own tip would repeat it.
  for (const title of figure.querySelectorAll('.hint title')) {
    title.parentNode.ariaLabel = title.textContent;
    title.remove();
  }
}

document.querySelectorAll('table').forEach(enliven);
document.querySelectorAll('figure').forEach(showValues);
