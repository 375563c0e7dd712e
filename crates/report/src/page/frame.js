// The picture that a draw went into, and its heat maps. Each reads one channel of the picture's `heat`.
const COOL_TO_HOT = [[37, 99, 190], [46, 170, 130], [245, 205, 60], [226, 88, 34], [140, 20, 30]];
const UNTOUCHED = [230, 234, 240];
const HEAT_MAPS = [
  {
    title: "Overdraw: fragments shaded for each pixel",
    heat: ([eighths]) => (eighths ? Math.max(0, Math.log2(eighths / 8)) / 4 : null),
    steps: ["1", "2", "4", "8", "16 or more"],
    say: ([eighths]) => `${eighths / 8} fragments`,
  },
  {
    title: "Quad use: the lanes that are not helpers",
    heat: ([eighths, used]) => (eighths ? (1 - used / 255) / 0.75 : null),
    steps: ["100%", "81%", "63%", "44%", "25%"],
    say: ([, used]) => `${percent(used / 255)} of the lanes`,
  },
  {
    title: "Compression of each tile",
    heat: ([, , sectors]) => (sectors ? Math.log2(sectors) / 4 : null),
    steps: ["8:1", "4:1", "2:1", "none"],
    blank: "still cleared",
    say: ([, , sectors]) => `${32 * sectors} of 256 bytes`,
  },
];

function heatColour(heat) {
  if (heat === null) return UNTOUCHED;
  const place = Math.min(1, Math.max(0, heat)) * (COOL_TO_HOT.length - 1);
  const [below, above] = [Math.floor(place), Math.ceil(place)].map((step) => COOL_TO_HOT[step]);
  return below.map((channel, index) => channel + (above[index] - channel) * (place % 1));
}

function heatMap({ title, heat, steps, blank, say }, values) {
  const { width, height } = values;
  const [canvas, shown] = [element("canvas", { width, height }), new ImageData(width, height)];
  const colours = new Map();
  const cells = new Uint32Array(values.data.buffer);
  const cellAt = (place) => values.data.subarray(4 * place, 4 * place + 3);
  cells.forEach((cell, place) => {
    if (!colours.has(cell)) colours.set(cell, [...heatColour(heat(cellAt(place))), 255]);
    shown.data.set(colours.get(cell), 4 * place);
  });
  canvas.getContext("2d").putImageData(shown, 0, 0);
  canvas.onmousemove = ({ offsetX, offsetY }) => {
    const [x, y] = [offsetX / canvas.clientWidth, offsetY / canvas.clientHeight];
    canvas.title = say(cellAt(Math.floor(y * height) * width + Math.floor(x * width)));
  };
  const key = (colour, text) => element("span", {}, element("i", { style: `background: rgb(${colour})` }), text);
  const keys = [key(UNTOUCHED, blank ?? "not drawn"), ...steps.map((text, step) => key(COOL_TO_HOT[step], text))];
  return element("figure", {}, element("figcaption", {}, title), canvas, element("div", { className: "keys" }, ...keys));
}

let shownPicture = null;

function drawFrame({ analysis, picture: number }) {
  const picture = profile.pictures[number];
  byId("frame-section").hidden = analysis.draw?.kind !== "draw";
  if (!picture) {
    shownPicture = null;
    byId("frame-note").textContent = "The profile has no picture of this draw's target. It keeps only the first; use --launch-skip for a later one.";
    return fill(byId("frame"), []);
  }
  if (shownPicture === picture) return;
  shownPicture = picture;
  const scale = picture.scale > 1 ? `, at 1/${picture.scale} of its size` : "";
  byId("frame-note").textContent = `The ${picture.size.join("×")} target with all that was drawn on it since it was cleared${scale}.`;
  const image = (file) => element("img", { src: `data:image/png;base64,${file}`, alt: "" });
  const title = picture.is_depth ? "Its depths, the nearest brightest" : "The picture";
  const figure = element("figure", {}, element("figcaption", {}, title), image(picture.colours));
  fill(byId("frame"), [figure]);
  const heat = image(picture.heat);
  heat.onload = () => {
    if (shownPicture !== picture) return;
    const { naturalWidth: width, naturalHeight: height } = heat;
    const context = element("canvas", { width, height }).getContext("2d");
    context.drawImage(heat, 0, 0);
    const values = context.getImageData(0, 0, width, height);
    fill(byId("frame"), [figure, ...HEAT_MAPS.map((map) => heatMap(map, values))]);
  };
}
