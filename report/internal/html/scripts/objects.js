// The list of all objects.

const objectItems = once(() => index.entries.map(entry => ({
  entry,
  facets: entry,
  text: `${groupKind(entry)}/${entry.name} ${pathOf(entry)} ${entry.status ?? ''}`.toLowerCase(),
})));

function objectList(view) {
  const holder = view.appendChild(el('div', { class: 'card' }));
  const rank = ({ entry }) => (isUnwell(entry.health) ? 0 : entry.namespace ? 1 : 2);
  const items = [...objectItems()].sort((a, b) => rank(a) - rank(b));
  const draw = (matching, limit) => {
    holder.hidden = matching.length === 0;
    holder.replaceChildren(table(['Name', 'Kind', 'Namespace', 'Health', 'Reconciler'], matching.slice(0, limit).map(({ entry }) => [
      el('a', { href: address(entry) }, entry.name),
      el('span', { title: entry.group }, entry.kind),
      entry.namespace,
      isGiven(entry.health ?? entry.status) && [healthBadge(entry), ' ', dim(entry.status)],
      entry.reconciler && [entry.reconciler, ' ', dim(entry.mode)],
    ])));
    all('tbody tr', holder).forEach(row => row.setAttribute('data-item', ''));
  };
  return { items, draw };
}
