// The chip from its SMs down to its memory, with what crosses each link.
function drawDiagram({ analysis, sms, traffic }) {
  const { chip } = profile;
  const busy = (part) => analysis.busy.find((entry) => entry.of === part)?.share ?? 0;
  const hits = (rate) => (rate === null ? "" : `, ${percent(rate)} hits`);
  const unit = (title, text, part) =>
    element("div", { className: "unit" }, element("b", {}, title), ` ${text}, ${percent(busy(part))} busy`, bar(busy(part)));
  const flow = (arrow, verb, count) =>
    element("div", {}, `${arrow} ${verb} ${bytes(count)}`, element("br", {}), `${bytes((count / analysis.nanoseconds) * 1e9)}/s`);
  const link = (read, written, part) => {
    const pipe = element("div", { className: "pipe", style: `width: ${2 + 46 * busy(part)}px` });
    return element("div", { className: "link" }, flow("↑", "read", read), pipe, flow("↓", "written", written));
  };

  const gpcs = [];
  chip.gpc_of_sm.forEach((gpc, sm) => {
    const [title, style] = [`${SM} ${sm}: ${percent(sms[sm])}`, `background: rgba(var(--blue), ${sms[sm]})`];
    (gpcs[gpc] ??= []).push(element("div", { className: "sm", title, style }));
  });
  const boxes = gpcs.map((members, gpc) =>
    element("div", { className: "gpc" }, `${GPC} ${gpc}`, element("div", { className: "sms" }, ...members)),
  );
  const parts = [
    element("div", { className: "gpcs" }, ...boxes),
    element(
      "div",
      { className: "units" },
      unit("L1 caches", bytes(traffic.l1) + hits(analysis.l1_hit_rate), "l1"),
      unit("Shared memory", `${traffic.shared.toLocaleString("en")} passes`, "shared_memory"),
    ),
    link(traffic.l2_read, traffic.l2_written, "crossbar"),
  ];
  if (chip.l2) {
    parts.push(unit("L2 cache", chip.l2 + hits(analysis.l2_hit_rate), "l2"), link(traffic.dram_read, traffic.dram_written, "dram"));
  }
  const host = traffic.host > 0 ? [unit("Host memory", `${bytes(traffic.host)} over PCIe`, "pcie")] : [];
  parts.push(element("div", { className: "units" }, unit("DRAM", chip.memory, "dram"), ...host));
  fill(byId("diagram"), parts);
}
