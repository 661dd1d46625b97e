const strokes = {
  arrow: "M5 12h14m-5-5 5 5-5 5",
  attach: "m20 11-8 8a5 5 0 0 1-7-7l8-8a3.3 3.3 0 0 1 4.7 4.7l-8 8a1.7 1.7 0 0 1-2.4-2.4L14.5 7",
  back: "m14.5 6-6 6 6 6",
  branch: "M6 3v12m0 0a3 3 0 1 0 0 6 3 3 0 0 0 0-6m12-6a3 3 0 1 0 0-6 3 3 0 0 0 0 6c0 6-4 9-9 9",
  bell: "M5 17h14l-1.5-2.5V10a5.5 5.5 0 0 0-11 0v4.5zm5 3h4",
  bookmark: "M6.5 4h11v16.5L12 16l-5.5 4.5z",
  chart: "M5 20v-7m7 7V4m7 16V9",
  check: "m5 13 4.5 4.5L19 7",
  clock: "M3.5 12a8.5 8.5 0 1 0 17 0 8.5 8.5 0 0 0-17 0M12 7.5V12l3 2",
  close: "M6 6l12 12M18 6 6 18",
  conspiracy: "M9 8a3 3 0 1 0 6 0 3 3 0 0 0-6 0M3.5 17a3 3 0 1 0 6 0 3 3 0 0 0-6 0m11 0a3 3 0 1 0 6 0 3 3 0 0 0-6 0",
  copy: "M9 9h11v11H9zM5 15H4V4h11v1",
  down: "M12 5v14m-6-6 6 6 6-6",
  download: "M12 4v11m-5-5 5 5 5-5M5 20h14",
  edit: "m4 20 1-4.5L16.5 4 20 7.5 8.5 19zM14 6.5l3.5 3.5",
  erase: "M4 7h16M10 4h4M6.5 7l1 13h9l1-13",
  eye: "M2.5 12C7 4.5 17 4.5 21.5 12 17 19.5 7 19.5 2.5 12m7 0a2.5 2.5 0 1 0 5 0 2.5 2.5 0 0 0-5 0",
  feather: "M4 21 14 9M7.5 16.5C6 9 12 3.5 20.5 3c0 8-4.5 14.5-13 13.5m5-5.5H18",
  file: "M6 3h8l5 5v13H6zm8 0v5h5",
  flow: "M3 4h6v6H3zm0 10h6v6H3zm13-5h5v6h-5zM9 7c4 0 2 5 7 5m-7 5c4 0 2-5 7-5",
  leave: "M10 4H5v16h5m0-8h10m-4-4 4 4-4 4",
  link: "M10 14l4-4M8.5 11 6 13.5a3.2 3.2 0 0 0 4.5 4.5l2.5-2.5m2.5-2.5 2.5-2.5A3.2 3.2 0 0 0 13.5 6L11 8.5",
  menu: "M4 7h16M4 12h16M4 17h16",
  nest: "M10.5 4C9 9 8 14 7.5 20m9-16c-.5 6-1.5 11-3 16M5 8.5c5 1 10 1 15 0m-16 6c5 1.5 10 1.5 15 .5",
  on: "m9.5 6 6 6-6 6",
  people: "M6 8a3.5 3.5 0 1 0 7 0 3.5 3.5 0 0 0-7 0M3 20c0-7 13-7 13 0m0-15c3 1 3 5 0 6m2.5 4.5c1.5 1 2.5 2.5 2.5 4.5",
  pin: "M8 3h8m-6.5 0L9 10l-3 4h12l-3-4-.5-7M12 14v7",
  plug: "M9 3v5m6-5v5M6 8h12v3a6 6 0 0 1-12 0zm6 9v4",
  plus: "M12 5v14M5 12h14",
  reply: "M9 6 4 11l5 5m-5-5h10a6 6 0 0 1 6 6v1",
  retry: "M19.5 13A7.5 7.5 0 1 1 17 6.5L20 9m0-5v5h-5",
  scales: "M12 4v16m-4 0h8M5 7h14M5 7l-3 7a3.3 3.3 0 0 0 6 0zm14 0-3 7a3.3 3.3 0 0 0 6 0z",
  search: "M4 10.5a6.5 6.5 0 1 0 13 0 6.5 6.5 0 0 0-13 0M15.5 15.5 20 20",
  send: "M12 19V5m-6 6 6-6 6 6",
  settings: "M4 8h8m4 0h4M4 16h4m4 0h8M12 8a2 2 0 1 0 4 0 2 2 0 0 0-4 0m-4 8a2 2 0 1 0 4 0 2 2 0 0 0-4 0",
  stop: "M7 7h10v10H7z",
  theme: "M20 14.5A8.5 8.5 0 1 1 9.5 4 7 7 0 0 0 20 14.5",
  tool: "m4 7 5 5-5 5m8 1h8",
  trace: "m8 8-4 4 4 4m8-8 4 4-4 4M13.5 5l-3 14",
  unfold: "m9 6 6 6-6 6",
  warning: "M12 4 2.5 20h19zm0 6v4.5m0 2.5v.1",
};

const crowsHead =
  "M2 33c1.5-6 3.6-9.5 4.6-15C7.7 11.9 10.6 8 15.2 8c2.5 0 4.2.9 5.5 2.2 3.7.2 7 1.8 8.8 4.9-3-.3-6 .1-8.7 1.3" +
  "-.9 1.2-1 2.5-.5 4.2l-1.1-.5c.2 1.5.7 2.7 1.5 3.8l-1.1-.3c1 3 1.7 6 1.7 9.4zM16.3 11.4a1.2 1.2 0 1 0 0 2.4 1.2 1.2 0 0 0 0-2.4z";

/** @typedef {keyof typeof strokes} IconName */

/** @param {IconName} name */
export const icon = (name) => drawing("icon", 24, strokes[name]);

export const silhouette = () => drawing("silhouette", 32, crowsHead);

/**
 * @param {string} className
 * @param {number} size
 * @param {string} outline
 */
function drawing(className, size, outline) {
  const svg = document.createElementNS("http://www.w3.org/2000/svg", "svg");
  svg.setAttribute("class", className);
  svg.setAttribute("viewBox", `0 0 ${size} ${size}`);
  svg.setAttribute("aria-hidden", "true");
  svg.appendChild(document.createElementNS(svg.namespaceURI, "path")).setAttribute("d", outline);
  return svg;
}
