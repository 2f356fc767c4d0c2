// The address holds all that is needed to see the same thing again: #/search/maze?algorithm=greedy&_step=12

const VIEW = "_";
const RIVAL = "vs.";
const QUIET = 120; // Milliseconds. Browsers refuse an address that changes at every frame.
let timer;
let unwritten = null;

/** `settings` is null for a bare address, and `rival` is null unless two run side by side. */
export function readAddress() {
  unwritten = null;
  const [, lesson, query] = location.hash.match(/^#?\/?([^?]*)\??(.*)$/s);
  const entries = [...new URLSearchParams(query)];
  const having = (prefix) => Object.fromEntries(entries.filter(([key]) => key.startsWith(prefix)).map(([key, value]) => [key.slice(prefix.length), value]));
  const view = having(VIEW);
  const own = entries.filter(([key]) => !key.startsWith(VIEW) && !key.startsWith(RIVAL));
  return { lesson, view, settings: own.length || view.step ? Object.fromEntries(own) : null, rival: view.vs ? having(RIVAL) : null };
}

export function spellAddress({ lesson = "", view = {}, settings, rival }) {
  const prefixed = (prefix, values) => Object.entries(values ?? {}).map(([key, value]) => [prefix + key, value]);
  const entries = [...prefixed("", settings), ...prefixed(RIVAL, rival), ...prefixed(VIEW, { ...view, vs: rival && 1 })];
  const query = new URLSearchParams(entries.filter(([, value]) => value)).toString();
  return `#/${lesson}${query && "?"}${query}`;
}

/** `isNew` makes an entry in the history, so that Back undoes an edit. */
export function writeAddress(state, isNew = false) {
  clearTimeout(timer);
  const address = spellAddress(state);
  if (isNew) {
    flush();
    if (address !== location.hash) history.pushState(null, "", address);
  } else {
    unwritten = address;
    timer = setTimeout(flush, QUIET);
  }
}

function flush() {
  if (unwritten) history.replaceState(null, "", unwritten);
  unwritten = null;
}
