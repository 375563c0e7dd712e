// The rows of both listings that belong to each source line, by the key below.
let counterparts = new Map();
const lineKey = (file, line) => `${line} ${file}`;

function codeRow(key, number, text, share, hottest, title) {
  const style = share > 0 ? `background: rgba(var(--heat), ${0.04 + (0.56 * share) / hottest})` : "";
  const shown = share >= 0.0005 ? `${(100 * share).toFixed(1)}%` : "";
  const row = element("div", { style, title }, element("span", {}, shown), element("span", {}, number), text);
  row.onclick = () => showLine(key, row);
  if (!counterparts.has(key)) counterparts.set(key, []);
  counterparts.get(key).push({ row, share });
  return row;
}

// Marks a line in both listings, and scrolls each to its hottest row unless the reader chose it there.
function showLine(key, chosen) {
  document.querySelectorAll(".code .chosen").forEach((row) => row.classList.remove("chosen"));
  const rows = counterparts.get(key) ?? [];
  rows.forEach(({ row }) => row.classList.add("chosen"));
  for (const pane of [byId("source"), byId("ptx")].filter((pane) => pane !== chosen?.parentElement)) {
    const [hottest] = rows.filter(({ row }) => row.parentElement === pane).sort((a, b) => b.share - a.share);
    if (hottest) pane.scrollTop = hottest.row.offsetTop - pane.clientHeight / 2;
  }
}

const placeKey = ({ file, line }) => lineKey(file, line);

function drawCode({ analysis, heat, listing }) {
  const { files, rows } = profile.listings[listing];
  const heatOf = new Map(heat.map(([row, ...rest]) => [row, rest]));
  const shares = new Map();
  const greatest = (values) => [...values].reduce((a, b) => Math.max(a, b), 0);
  const hottestRow = greatest(heat.map(([, share]) => share));
  counterparts = new Map();

  const ptx = rows.map(([number, text, file, line], place) => {
    const [share, instructions, stall] = heatOf.get(place) ?? [0, 0, null];
    if (file !== null) {
      if (!shares.has(files[file])) shares.set(files[file], new Map());
      const lines = shares.get(files[file]);
      lines.set(line, (lines.get(line) ?? 0) + share);
    }
    const title = `${instructions.toLocaleString("en")} ${WARP} instructions${stall ? `; ${WARP}s wait most for ${profile.states[stall]}` : ""}`;
    return codeRow(file === null ? lineKey(null, number) : lineKey(files[file], line), number, text, share, hottestRow, title);
  });
  const language = languageOf(rows[0]?.[1] ?? "");
  fill(byId("ptx"), [element("div", { className: "file" }, language), ...ptx]);

  const hottestLine = greatest([...shares.values()].map((lines) => greatest(lines.values())));
  const byHeat = [...shares].sort(([, a], [, b]) => greatest(b.values()) - greatest(a.values()));
  const source = byHeat.flatMap(([path, lines]) => {
    const texts = Object.hasOwn(profile.sources, path) ? profile.sources[path] : null;
    const near = [...lines.keys()].flatMap((line) => [-3, -2, -1, 0, 1, 2, 3].map((step) => line + step));
    const numbers = [...new Set(near)].filter((line) => lines.has(line) || texts?.[line] !== undefined).sort((a, b) => a - b);
    const shown = numbers.flatMap((line, place) => [
      ...(place > 0 && line > numbers[place - 1] + 1 ? [element("div", {}, element("span", {}), element("span", {}, "…"))] : []),
      codeRow(lineKey(path, line), line, texts?.[line] ?? "", lines.get(line) ?? 0, hottestLine, ""),
    ]);
    return [element("div", { className: "file", title: path }, fileName(path) + (texts ? "" : " (its text is not in the profile)")), ...shown];
  });
  fill(byId("source"), source.length ? source : [element("div", { className: "file" }, `For source lines, compile with ${language === "PTX" ? "-lineinfo" : "-g"}.`)]);

  const first = analysis.findings[0] ?? analysis.hot_lines[0]?.of;
  if (first) showLine(placeKey(first));
}
