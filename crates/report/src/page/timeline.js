const ROW_PIXELS = 9;
const WAITS = [
  { name: "global memory", color: "#f2b08f", states: ["long_scoreboard", "lg_throttle", "tex_throttle", "drain", "membar"] },
  { name: "shared memory", color: "#c7a6e6", states: ["short_scoreboard", "mio_throttle"] },
  { name: "barrier", color: "#ecd66b", states: ["barrier"] },
  { name: "turn or pipe", color: "#b5d3ee", states: ["not_selected", "math_pipe_throttle", "dispatch_stall", "wait"] },
];
const OTHER_WAIT = { name: "other waits", color: "#cdd3dc" };
// A running warp's bar is as thick as its share of lanes, in these steps.
const LANE_STEPS = [
  { name: "running, all lanes", color: "#12783c", above: 0.99, thickness: 1 },
  { name: "running, over half", color: "#0e7c9c", above: 0.5, thickness: 0.75 },
  { name: "running, half or fewer", color: "#1f3fae", above: 0.125, thickness: 0.5 },
  { name: "running, few lanes", color: "#c21858", above: -1, thickness: 0.3 },
];

// Each kind of span is one line with gaps, which stays quick where thousands of bars would not.
function drawTimeline({ warps, listing }) {
  const [chart, note] = [byId("timeline"), byId("timeline-note")];
  chart.hidden = !warps?.traces.length;
  if (chart.hidden) {
    note.textContent = `Only the first launches of each kernel have their ${WARP}s recorded. Profile this one with --kernel and --launch-skip.`;
    return;
  }
  const cut = warps.until === null ? "" : `, up to cycle ${warps.until.toLocaleString("en")}`;
  note.textContent =
    `On ${SM} ${warps.sm}${cut}; each row is a place for a ${WARP}. Latency is hidden where some ${WARP} of a scheduler runs while ` +
    `the others wait, and a thin bar is a diverged ${WARP}. Drag to zoom, and double-click to go back.`;

  const seatOf = ({ scheduler, seat }) => scheduler * 256 + seat;
  const seats = [...new Set(warps.traces.map(seatOf))].sort((a, b) => a - b);
  const pixels = Math.max(ROW_PIXELS, Math.min(28, Math.floor(240 / seats.length)));
  const { files, rows } = profile.listings[listing];
  const lines = new Map([...LANE_STEPS, ...WAITS, OTHER_WAIT].map((kind) => [kind, { x: [], y: [], text: [] }]));
  const width = profile.chip.warp_width;
  for (const trace of warps.traces) {
    const y = seats.indexOf(seatOf(trace));
    let start = trace.start;
    for (const [cycles, state, lanes, row] of trace.spans) {
      const isRunning = state === "selected";
      const kind = isRunning
        ? LANE_STEPS.find(({ above }) => lanes / width > above)
        : (WAITS.find(({ states }) => states.includes(state)) ?? OTHER_WAIT);
      const [number, code, file, line] = rows[row] ?? [0, "", null];
      const place = file === null ? `${languageOf(code)} line ${number}` : `${label(fileName(files[file]))}:${line}`;
      const what = isRunning ? `runs with ${lanes} of ${width} lanes` : `waits for ${profile.states[state]}`;
      const text = `Block ${trace.block}, ${WARP} ${trace.warp} ${what}<br>${cycles} cycles, from ${place}`;
      const points = lines.get(kind);
      points.x.push(start, start + cycles / 2, start + cycles, null);
      points.y.push(y, y, y, null);
      points.text.push(null, text, null, null);
      start += cycles;
    }
  }
  const traces = [...lines]
    .filter(([, points]) => points.x.length)
    .map(([{ name, color, thickness = 1 }, points]) => ({
      ...points,
      name,
      mode: "lines",
      line: { color, width: (pixels - 1.5) * thickness, simplify: false },
      hovertemplate: points.text.map((text) => (text ? "%{text}<extra></extra>" : "")),
      hoverinfo: points.text.map((text) => (text ? "text" : "skip")),
    }));
  const firsts = [...seats.keys()].filter((y) => y === 0 || seats[y] >> 8 !== seats[y - 1] >> 8);
  const [top, bottom] = [chart.clientWidth < 700 ? 120 : 60, 44];
  chart.style.height = `${seats.length * pixels + top + bottom}px`;
  plot(
    chart,
    traces,
    {
      height: seats.length * pixels + top + bottom,
      margin: { l: 8, r: 12, t: top, b: bottom },
      showlegend: true,
      legend: { orientation: "h", x: 0, y: 1, yanchor: "bottom" },
      hovermode: "closest",
      hoverdistance: 200,
      xaxis: { title: { text: "cycles from the launch's start" }, fixedrange: false, autorange: true, exponentformat: "none" },
      yaxis: {
        range: [seats.length - 0.5, -0.5],
        tickvals: firsts,
        ticktext: firsts.map((y) => `${seats[y] >> 8} `),
        title: { text: "scheduler" },
        showgrid: false,
      },
    },
    { displayModeBar: true, modeBarButtons: [["zoom2d", "pan2d", "zoomIn2d", "zoomOut2d", "autoScale2d"]] },
  );
}
