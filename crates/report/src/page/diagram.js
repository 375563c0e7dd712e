// The chip from its SMs down to its memory, with what crosses each link.
function drawDiagram({ analysis, sms, traffic, units }) {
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

  const engine = (name, share, isNamed) => {
    const [title, style] = [`${name}: ${percent(share)}`, `background: rgba(var(--heat), ${0.85 * share})`];
    return element("div", { className: isNamed ? "engine named" : "engine", title, style }, isNamed ? title : "");
  };
  const smBox = (sm) =>
    element("div", { className: "sm", title: `${SM} ${sm}: ${percent(sms[sm])}`, style: `background: rgba(var(--blue), ${sms[sm]})` });
  const gpcs = [];
  const tpcs = Math.ceil(sms.length / chip.sms_per_tpc);
  for (let tpc = 0; tpc < tpcs; tpc++) {
    const members = [...sms.keys()].slice(tpc * chip.sms_per_tpc, (tpc + 1) * chip.sms_per_tpc);
    const each = (units?.geometry.length ?? 0) / tpcs;
    const engines = units?.geometry.slice(tpc * each, (tpc + 1) * each).map((share) => engine("PolyMorph engine", share));
    const rows = [engines, members.map(smBox)].map((row) => element("div", {}, ...(row ?? [])));
    (gpcs[chip.gpc_of_sm[members[0]]] ??= []).push(...(units ? [element("div", { className: "tpc" }, ...rows)] : members.map(smBox)));
  }
  const boxes = gpcs.map((members, gpc) => {
    const raster = (units?.raster ?? []).filter((_, number) => number % gpcs.length === gpc).map((share) => engine("Raster engine", share, true));
    return element("div", { className: "gpc" }, `${GPC} ${gpc}`, ...raster, element("div", { className: "sms" }, ...members));
  });
  byId("units-note").hidden = !units;
  const polyMorph = () => {
    const share = units.geometry.reduce((sum, own) => sum + own, 0) / units.geometry.length;
    const text = ` above the ${SM}s, ${percent(share)} busy`;
    return element("div", { className: "unit" }, element("b", {}, "PolyMorph engines"), text, bar(share));
  };
  const parts = [
    element("div", { className: "gpcs" }, ...boxes),
    element(
      "div",
      { className: "units" },
      unit("L1 caches", bytes(traffic.l1) + hits(analysis.l1_hit_rate), "l1"),
      ...(units
        ? [unit("Texture units", `${analysis.draw.texels_per_cycle.toFixed(1)} texels a clock`, "texture"), polyMorph()]
        : [unit("Shared memory", `${traffic.shared.toLocaleString("en")} passes`, "shared_memory")]),
    ),
    link(traffic.l2_read, traffic.l2_written, "crossbar"),
  ];
  if (units) {
    const groups = units.rops.map((share) => engine(`${Math.round(chip.rops / units.rops.length)} ROPs`, share, true));
    parts.push(element("div", { className: "units rops" }, ...groups));
  }
  if (chip.l2) {
    parts.push(unit("L2 cache", chip.l2 + hits(analysis.l2_hit_rate), "l2"), link(traffic.dram_read, traffic.dram_written, "dram"));
  }
  const host = traffic.host > 0 ? [unit("Host memory", `${bytes(traffic.host)} over PCIe`, "pcie")] : [];
  parts.push(element("div", { className: "units" }, unit("DRAM", chip.memory, "dram"), ...host));
  fill(byId("diagram"), parts);
}
