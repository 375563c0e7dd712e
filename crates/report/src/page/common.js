const profile = JSON.parse(document.getElementById("data").textContent);
// What the chip's maker calls these.
const { warp: WARP, SM, GPC } = profile.words;
const BLUE = "#2563be";
const HEAT = "#e25822";

const byId = (id) => document.getElementById(id);

// Strings among the children become text, never markup.
function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

// A listing can have more rows than a call can have arguments.
function fill(parent, children) {
  const fragment = document.createDocumentFragment();
  children.forEach((child) => fragment.append(child));
  parent.replaceChildren(fragment);
}

// Plotly reads some tags in its labels.
const label = (text) => text.slice(0, 70).replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
const percent = (share) => `${Math.round(100 * share)}%`;
const fileName = (path) => path.split("/").pop();

function scaled(value, units) {
  const power = Math.max(0, Math.min(units.length - 1, Math.floor(Math.log10(value) / 3)));
  return `${Number((value / 1000 ** power).toPrecision(3))} ${units[power]}`;
}

const bytes = (count) => scaled(count, ["B", "kB", "MB", "GB", "TB"]);

function bar(share) {
  return element("div", { className: "bar" }, element("div", { style: `width: ${percent(share)}` }));
}

function terms(list, rows) {
  fill(list, rows.flatMap(([name, value]) => [element("dt", {}, name), element("dd", {}, value)]));
}

function plot(target, traces, layout, config = {}) {
  const axis = (own) => ({ automargin: true, zeroline: false, gridcolor: "#e6eaf0", fixedrange: true, ...own });
  const whole = {
    margin: { l: 8, r: 12, t: 8, b: 8 },
    font: { family: "system-ui, sans-serif", size: 12, color: "#1c2430" },
    showlegend: false,
    ...layout,
    xaxis: axis(layout.xaxis),
    yaxis: axis(layout.yaxis),
  };
  return Plotly.react(target, traces, whole, { responsive: true, displayModeBar: false, displaylogo: false, ...config });
}

// As `Language::of_line`.
const languageOf = (text) => (/^(%\d+ = )?Op/.test(text) ? "SPIR-V" : "PTX");
