"use strict";
// Draws the audit in #audit. Its text is other people's: it goes into text nodes, never into markup.

const audit = JSON.parse(document.getElementById("audit").textContent);
const sources = new Map(audit.sources);
const FIRST_ENTRIES = 12;
const MOST_LINES = 6;
const OPEN_TABLES = 3;
const HEAT = [[100, "equal"], [80, "80% or more"], [50, "50% or more"], [0, "less"]];
const percent = (share) => Math.floor(100 * share + 1e-9); // rounded down, so that only equal bodies reach 100
const MARKS = { changed: "~", alone: "+" };

function el(tag, attributes, ...children) {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") node.addEventListener(name, value);
    else if (value !== false) node.setAttribute(name, value === true ? "" : value);
  }
  for (const child of children.flat(2)) if (child || child === 0) node.append(child);
  return node;
}

const sentence = (text) => text.split(/`([^`]+)`/).map((part, index) => (index % 2 ? el("code", {}, part) : part));
const breakable = (name) => name.split(/(?<=[./]|[^_]_)/).map((part) => [part, el("wbr", {})]);
const count = (number, noun) => `${number} ${noun}${number === 1 ? "" : "s"}`;
const deviates = (stand) => stand.state === "lacks" || stand.state === "differs";
const standOf = (difference, member) => difference.stands.find((stand) => stand.member === member);
const matchOf = (row, a, b) => row.matches.find(({ members }) => members.includes(a) && members.includes(b));
const driftIn = (differences, member) =>
  differences.filter((d) => d.drift && d.stands.some((stand) => stand.member === member && deviates(stand)));

// The ranked list

function byState(table, difference) {
  return [...new Set(difference.stands.map((stand) => stand.state))].map((state) =>
    el("span", {}, el("span", { class: `state ${state}` }, state),
      difference.stands.filter((stand) => stand.state === state).map((stand) => table.names[stand.member]).join(", ")));
}

function entryButton(table, difference, { heading, remark, click }) {
  const stands = difference.stands.map((stand) =>
    el("span", {}, el("span", { class: `state ${stand.state}` }, stand.state),
      `${table.names[stand.member]}:${stand.line} `, deviates(stand) && stand.code && el("code", {}, stand.code)));
  const [since, subject] = difference.history;
  return el("button", { class: "entry", click },
    el("span", { class: "score" }, difference.confidence && [difference.score, el("small", { class: "dim" }, difference.confidence)]),
    el("span", {},
      heading && el("span", {}, el("code", { class: "where" }, heading)),
      el("span", {}, sentence(difference.title), difference.waived && ` (waived: ${difference.waived})`),
      heading && (stands.length > MOST_LINES ? byState(table, difference) : stands),
      since && el("span", { class: "history" }, sentence(since), " ", el("i", {}, subject)),
      remark && el("span", { class: "dim" }, sentence(remark)),
      difference.opinion && el("span", { class: "opinion" }, el("i", {}, difference.opinion)),
      difference.command && el("span", {}, "Port it: ", el("code", { class: "command" }, difference.command))));
}

function entryList(section, filters) {
  const items = section.entries.map((entry) => {
    const table = section.tables[entry.table];
    const difference = table.differences[entry.difference];
    const row = table.rows[difference.row];
    const click = () => openRow(table, row, difference.stands.find(deviates).member, difference);
    const item = el("li", {}, entryButton(table, difference, { heading: row.name, remark: `${difference.why} ${entry.repeats}`, click }));
    return { item, text: `${row.name} ${difference.title}`.toLowerCase() };
  });
  let most = FIRST_ENTRIES;
  const more = el("button", {
    click() {
      const next = items.find(({ item, text }) => item.hidden && text.includes(filters.text));
      most = Infinity;
      refresh();
      next.item.firstChild.focus();
    },
  });
  function refresh() {
    let fitting = 0;
    for (const { item, text } of items) item.hidden = !text.includes(filters.text) || ++fitting > most;
    more.hidden = fitting <= most;
    more.textContent = `Show all ${fitting}`;
  }
  filters.listeners.push(refresh);
  const list = el("ol", { class: "entries" }, items.map(({ item }) => item));
  return el("div", {}, el("h3", {}, "Most suspicious first"), items.length ? list : el("p", {}, section.clear), more);
}

// The heat map

function cellButton(table, row, member) {
  const cell = row.cells[member];
  const drift = driftIn(row.differences, member).length;
  const isPaired = cell && cell.likeness !== null;
  const text = isPaired ? `${percent(cell.likeness)}%` : cell ? "only here" : "none";
  const heat = isPaired ? `heat${HEAT.findIndex(([least]) => percent(cell.likeness) >= least)}` : "empty";
  const likeness = isPaired ? `${text} like ${table.names[cell.nearest]}` : text;
  const label = `${row.name} in ${table.names[member]}: ${likeness}${drift ? `, ${count(drift, "difference")}` : ""}`;
  const attributes = { class: heat, tabindex: -1, title: label, "aria-label": label, "aria-haspopup": "dialog" };
  return el("button", { ...attributes, click: () => openRow(table, row, member) },
    text, drift > 0 && el("span", { class: "badge" }, drift));
}

// A map is one tab stop, and the arrow keys move within it.
function moveFocus(event) {
  const cell = event.target.closest("td");
  if (!cell || event.altKey || event.ctrlKey || event.metaKey) return;
  const rows = [...event.currentTarget.rows].filter((row) => !row.hidden);
  const [y, x] = [rows.indexOf(cell.parentNode), cell.cellIndex];
  const target = {
    ArrowUp: [y - 1, x], ArrowDown: [y + 1, x], ArrowLeft: [y, x - 1], ArrowRight: [y, x + 1],
    Home: [0, x], End: [rows.length - 1, x],
  }[event.key];
  if (!target) return;
  event.preventDefault();
  rows[target[0]]?.cells[target[1]]?.querySelector("button")?.focus();
}

function heatMap(table, index, filters) {
  for (const row of table.rows) row.differences = [];
  for (const difference of table.differences) table.rows[difference.row].differences.push(difference);
  const lines = table.rows.map((row) => ({
    row,
    score: Math.max(0, ...row.differences.filter((d) => d.drift).map((d) => d.score)),
    differs: row.matches.some((match) => [...match.changed, ...match.alone].some((side) => side.length)),
    node: el("tr", {}, el("th", { scope: "row" }, breakable(row.name)),
      row.cells.map((_, member) => el("td", {}, cellButton(table, row, member)))),
  }));
  let stop = null;
  function setStop(button) {
    if (stop) stop.tabIndex = -1;
    if ((stop = button)) stop.tabIndex = 0;
  }
  const body = el("tbody", { keydown: moveFocus, focusin: (event) => setStop(event.target) });
  const tally = el("span", { class: "dim" });
  filters.listeners.push(() => {
    const ranked = [...lines].sort((a, b) => b.score - a.score || b.differs - a.differs);
    const ordered = filters.order === "source" ? lines : ranked;
    for (const { row, score, differs, node } of ordered) {
      node.hidden = !row.name.toLowerCase().includes(filters.text) || !(filters.all || score || differs);
      body.append(node);
    }
    const shown = ordered.filter(({ node }) => !node.hidden);
    setStop(shown[0]?.node.querySelector("button"));
    tally.textContent = ` ${shown.length} of ${count(lines.length, "definition")}`;
  });
  const header = ["Definition", ...table.names].map((name) => el("th", { scope: "col" }, breakable(name)));
  return el("details", { open: index < OPEN_TABLES },
    el("summary", {}, el("code", { class: "where" }, table.names.join(" · ")), tally),
    el("table", { class: "map", role: "grid", "aria-label": `Likeness of ${table.members.join(", ")}` },
      el("thead", {}, el("tr", {}, header)), body));
}

// The code, side by side

function sideOf(table, row, member, match, difference) {
  const cell = row.cells[member];
  const side = match ? match.members.indexOf(member) : -1;
  const stand = difference && standOf(difference, member);
  const marks = new Map();
  for (const mark of match ? Object.keys(MARKS) : []) for (const line of match[mark][side]) marks.set(line, mark);
  return {
    heading: cell ? `${cell.place.path}:${cell.place.line} ${cell.place.symbol ?? ""}` : `${table.members[member]} has no version of its own`,
    numbers: [...(cell?.lines ?? [])],
    anchors: match ? match.anchors.map((anchor) => anchor[side]) : [],
    cells(number) {
      if (!number) return [el("td", { class: "number gap" }), el("td", { class: "gap" })];
      const mark = marks.get(number) ?? "";
      const meant = stand && stand.line <= number && number <= stand.end_line ? " meant" : "";
      return [
        el("td", { class: `number ${mark}${meant}` }, `${number}${MARKS[mark] ?? " "}`),
        el("td", { class: mark }, sources.get(cell.place.path)[number - 1]),
      ];
    },
  };
}

function codeTable(left, right) {
  const rows = [];
  let [i, j] = [0, 0];
  for (let anchor = 0; anchor <= left.anchors.length; anchor++) {
    const [leftStop, rightStop] = [left.anchors[anchor] ?? Infinity, right.anchors[anchor] ?? Infinity];
    while (left.numbers[i] < leftStop || right.numbers[j] < rightStop) {
      const ours = left.numbers[i] < leftStop && left.numbers[i++];
      const theirs = right.numbers[j] < rightStop && right.numbers[j++];
      rows.push(el("tr", {}, left.cells(ours), right.cells(theirs)));
    }
  }
  return el("table", {},
    el("colgroup", {}, [left, right].map(() => [el("col", { class: "number" }), el("col", {})])),
    el("thead", {}, el("tr", {}, [left, right].map((side) => el("th", { colspan: 2, scope: "colgroup" }, side.heading)))),
    el("tbody", {}, rows));
}

// The member that `difference` sets against this one; else the one that it resembles most.
function rivalOf(row, member, difference) {
  const own = difference && standOf(difference, member);
  const rival = own && difference.stands.find((stand) => (stand.state === "has") !== (own.state === "has"));
  const holder = row.cells.findIndex((cell, other) => cell && other !== member);
  return rival?.member ?? row.cells[member]?.nearest ?? (holder < 0 ? Number(member === 0) : holder);
}

function openRow(table, row, member, wanted) {
  const code = el("div", { class: "code", tabindex: 0, role: "region", "aria-label": "The code side by side", autofocus: true });
  const likeness = el("span", { class: "dim" });
  const options = () => table.names.map((name, value) => el("option", { value }, name));
  const [leftChoice, rightChoice] = [0, 1].map(() => el("select", { change: draw }, options()));
  let current = null;

  function draw() {
    const members = [leftChoice, rightChoice].map((choice) => Number(choice.value));
    const match = members[0] !== members[1] && matchOf(row, ...members);
    code.replaceChildren(codeTable(...members.map((side) => sideOf(table, row, side, match, current))));
    likeness.textContent = match ? `${percent(match.likeness)}% alike` : "";
    const meant = code.querySelector(".meant");
    code.scrollTop = meant ? meant.offsetTop - code.clientHeight / 3 : 0;
  }
  function choose(difference, focus) {
    current = difference;
    buttons.forEach((button, index) => {
      if (row.differences[index] === difference) button.setAttribute("aria-current", "true");
      else button.removeAttribute("aria-current");
    });
    buttons[row.differences.indexOf(difference)]?.scrollIntoView({ block: "nearest" });
    [leftChoice.value, rightChoice.value] = [rivalOf(row, focus, difference), focus];
    draw();
  }
  const buttons = row.differences.map((difference) => {
    const click = () => choose(difference, difference.stands.find((stand) => stand.state !== "has").member);
    const states = difference.stands.map((stand) => `${table.names[stand.member]}: ${stand.state}.`);
    return entryButton(table, difference, { remark: `${states.join(" ")} ${difference.why}`, click });
  });
  const dialog = el("dialog", { "aria-labelledby": "opened", close: () => dialog.remove() },
    el("div", { class: "bar" }, el("h2", { id: "opened" }, row.name), el("button", { click: () => dialog.close() }, "Close (Esc)")),
    el("ol", { class: "entries" }, buttons.map((button) => el("li", {}, button))),
    el("div", { class: "bar" }, el("label", {}, "Left ", leftChoice), el("label", {}, "Right ", rightChoice), likeness,
      el("span", { class: "legend" }, el("span", { class: "changed" }, "~ differs"), " ", el("span", { class: "alone" }, "+ on this side only"))),
    code);
  document.body.append(dialog);
  dialog.showModal();
  choose(wanted ?? driftIn(row.differences, member)[0] ?? row.differences.find((d) => d.drift), member);
}

// The page

function faultItem(fault) {
  return el("li", {},
    el("p", {}, el("b", {}, fault.label), " ", el("code", {}, fault.place), " ", sentence(fault.message)),
    fault.lines.length > 0 && el("pre", {}, fault.lines.map(([mark, number, text]) => `${number} ${mark} ${text}\n`)),
    el("p", { class: "dim" }, sentence(fault.advice)));
}

function drawPage() {
  const filters = { text: "", all: false, order: "score", listeners: [] };
  const refresh = () => filters.listeners.forEach((listener) => listener());
  const setting = (name, read) => (event) => {
    filters[name] = read(event.target);
    refresh();
  };
  const controls = el("div", { class: "bar" },
    el("label", {}, "Find ", el("input", { type: "search", input: setting("text", (input) => input.value.toLowerCase()) })),
    el("label", {}, "Order ", el("select", { change: setting("order", (choice) => choice.value) },
      el("option", { value: "score" }, "most suspicious first"), el("option", { value: "source" }, "as in the source"))),
    el("label", {}, el("input", { type: "checkbox", change: setting("all", (box) => box.checked) }), " Also equal and unpaired definitions"),
    el("span", { class: "legend" }, "Likeness to the nearest sibling: ",
      HEAT.map(([, name], level) => el("span", { class: `heat${level}` }, name)), el("span", { class: "badge" }, "2"), " differences"));
  const sections = audit.sections.map((section) =>
    el("section", {}, el("h2", {}, section.title), el("p", { class: "dim" }, `${section.why} ${section.summary}`),
      el("div", { class: "columns" }, entryList(section, filters),
        el("div", {}, el("h3", {}, "Heat map ", el("small", { class: "dim" }, "Arrow keys move. Enter or a click opens the code.")),
          section.tables.map((table, index) => heatMap(table, index, filters))))));
  document.body.append(el("main", {},
    el("h1", {}, "Consistency audit"),
    el("p", {}, audit.verdict, audit.head && [" At ", el("code", {}, audit.head.slice(0, 10)), "."]),
    audit.skipped.map(([path, reason]) => el("p", { class: "alarm" }, "Not checked: ", el("code", {}, path), " ", sentence(reason))),
    audit.notices.map((notice) => el("p", { class: "dim" }, sentence(notice))),
    sections.length > 0 && controls, sections,
    audit.faults.length > 0 &&
      el("section", {}, el("h2", {}, "Faults in single files"), el("ul", { class: "faults" }, audit.faults.map(faultItem)))));
  refresh();
}

drawPage();
