function drawFindings({ analysis, savings }) {
  byId("bottleneck").textContent = analysis.bottleneck;
  const items = analysis.findings.map((finding, place) => {
    const [at, saving] = savings[place];
    const onclick = () => {
      showLine(placeKey(finding));
      byId("source").scrollIntoView({ block: "center" });
    };
    return element(
      "li",
      {},
      element("p", {}, element("button", { onclick }, finding.cause + at), `: ${saving}`),
      bar(finding.saving),
      ...(finding.text ? [element("code", {}, finding.text)] : []),
      element("p", { className: "muted" }, `${finding.evidence} ${finding.advice}`),
    );
  });
  fill(byId("findings"), items);
  byId("remedy").textContent = analysis.draw?.advice.join(" ") ?? `${items.length ? "" : "No flaw costs it much."} ${analysis.remedy ?? ""}`;
}

function choose(number) {
  const kernel = profile.kernels[number];
  [...byId("kernels").tBodies[0].rows].forEach((row, place) => (row.ariaCurrent = place === number ? "true" : null));
  byId("kernel").textContent = kernel.analysis.kernel;
  byId("heading").textContent = kernel.heading;
  terms(byId("figures"), kernel.rows.filter(([name]) => name !== "Bottleneck"));
  const { draw } = kernel.analysis;
  document.querySelectorAll(".for-kernels").forEach((section) => (section.hidden = Boolean(draw)));
  byId("code-section").hidden = draw?.shaders.length === 0;
  drawShares("busy", draw?.stages ?? kernel.analysis.busy, "of the launch's time", BLUE);
  drawShares("stalls", kernel.analysis.stalls, `of the ${WARP}s' cycles`, HEAT);
  const parts = [drawFindings, drawFrame, drawDiagram, drawEnergy, drawCode, ...(draw ? [] : [drawRoofline, drawOccupancy, drawTimeline])];
  parts.forEach((part) => part(kernel));
  drawLaunches(number);
}

function listKernels() {
  const cells = (tag, texts) => texts.map((text) => element(tag, {}, text));
  const body = element("tbody", {});
  const uses = new Map();
  profile.kernels.forEach(({ analysis: { kernel } }) => uses.set(kernel, (uses.get(kernel) ?? 0) + 1));
  const rows = profile.kernels.map(({ analysis, time, share, heading, first }, number) => {
    const name = element("button", { title: heading }, analysis.kernel);
    const isVariant = uses.get(analysis.kernel) > 1;
    const title = element("span", {}, name, isVariant ? element("span", { className: "muted" }, ` #${first}`) : "");
    const texts = [title, analysis.launches, time, percent(share), analysis.draw ? analysis.bottleneck : (analysis.findings[0]?.cause ?? "")];
    return element("tr", { onclick: () => choose(number) }, ...cells("td", texts));
  });
  fill(body, rows);
  const hasDraws = profile.kernels.some(({ analysis }) => analysis.draw);
  if (hasDraws) byId("kernels-title").textContent = profile.kernels.every(({ analysis }) => analysis.draw) ? "Draws" : "Kernels and draws";
  const heads = cells("th", [hasDraws ? "Name" : "Kernel", "Launches", "Time", "Share", "Top finding"]);
  byId("kernels").append(element("thead", {}, element("tr", {}, ...heads)), body);
}

function start() {
  const { chip, kernels, launches } = profile;
  document.title = `${profile.command} on ${chip.name}: warploom profile`;
  byId("command").textContent = profile.command;
  const count = `${launches.length.toLocaleString("en")} ${launches.length === 1 ? "launch" : "launches"}`;
  byId("summary").textContent = `${count} on ${chip.name} (${chip.product}): ${profile.time}, simulated`;
  fill(byId("gaps"), profile.gaps.map((gap) => element("p", {}, `The profile is incomplete: ${gap}`)));
  if (!kernels.length) return;
  document.querySelector("main").hidden = false;
  byId("versus").hidden = !profile.versus;
  terms(byId("versus").querySelector("dl"), profile.versus ?? []);
  listKernels();
  choose(kernels.reduce((longest, { share }, number) => (share > kernels[longest].share ? number : longest), 0));
  byId("launches").on("plotly_click", ({ points }) => choose(launches[points[0].x][0]));
}

start();
