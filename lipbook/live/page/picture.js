// The live picture. It draws and takes input. A "host" gives it all that must be computed:
//
//   cloud(domain, kind)  Promises what Cloud.describe returns, with the points.
//   answer(scene)        Promises the engine's Answer, with each field as an array of doubles.
//   keep(scene)          Is told of each scene in which the reader comes to rest.
//
// It may also have:
//
//   addressOf(scene)       Returns a link to a scene.
//   nearest(scene, cloud)  Returns the nearest scene that it can answer.
import { closest, controlsOf, scenesOf } from "./controls.js";
import { element } from "./elements.js";
import { handlesOn, within } from "./handles.js";
import { planePainter } from "./plane.js";
import { readoutOf } from "./readout.js";
import { sheetOf } from "./sheet.js";
import { Store, clamp, isSame } from "./store.js";

const NUMBERS = ["error_bound", "mean_degree", "steepest_slope", "centre", "tip"];
const HINT = "Drag a label. Double-click to add one. With keys: arrows, + and −, Delete, Ctrl+Z.";

// Returns the scene with its places inside the cloud's bounds, and with a graph of bearable size.
function fitted(scene, cloud) {
  const [lower, upper] = cloud.bounds;
  const isInside = (place) =>
    [0, 1].every((axis) => place[axis] === clamp(place[axis], lower[axis], upper[axis]));
  const fit = (place) =>
    isInside(place) ? place : [...within(cloud.bounds, place), ...place.slice(2)];
  const bearable = cloud.stops.h.filter((h) => h <= cloud.budget / scene.n);
  const h = scene.h <= cloud.budget / scene.n ? scene.h : bearable[closest(bearable, scene.h)];
  return {
    ...scene,
    h,
    labels: scene.labels.map(fit),
    probe: fit(scene.probe),
    apex: fit(scene.apex),
  };
}

// Fills the root with a picture of the scene, and returns its Store. The root gets the event
// "live-drawn" after each drawing, and "live-failed" if the host fails before the first.
export function mount(root, setup, firstScene, host) {
  const store = new Store(setup, firstScene, refresh, () => host.keep(store.scene));
  let cloud = null;
  let latest = null; // The last scene that has been answered, with its answer and its sheet.
  let isStale = false;
  let isAsking = false;
  let frame = null;

  const canvas = element("canvas");
  canvas.setAttribute("role", "img");
  canvas.setAttribute("aria-label", setup.alt);
  const stage = element("div", "live-stage", canvas);
  stage.tabIndex = -1;
  const paintPlane = planePainter(canvas, setup);
  const handles = handlesOn(stage, store);
  const readout = readoutOf(setup);
  const [controls, updateControls] = controlsOf(store, () => cloud && handles.addSomewhere(cloud));
  const [scenes, updateScenes] = scenesOf(store, host.addressOf);
  const hint = element("p", "live-hint", HINT);
  hint.hidden = !setup.controls.includes("labels");
  const main = element("div", "live-main", stage, ...readout.below);
  const side = element("div", "live-side", controls, readout.beside);
  root.classList.add("live");
  root.append(element("div", "live-layout", main, side, scenes, hint));

  root.addEventListener("keydown", (event) => {
    if (event.key.toLowerCase() !== "z" || !(event.ctrlKey || event.metaKey)) return;
    event.preventDefault();
    if (event.shiftKey) store.redo();
    else store.undo();
  });
  // A notebook or a slide round the picture has its own use for the same keys.
  root.addEventListener("keydown", (event) => event.defaultPrevented && event.stopPropagation());
  new ResizeObserver(() => latest && drawSoon()).observe(stage);

  // The handles and sliders follow the reader at once, and the answer when it comes.
  function updateInputs() {
    handles.update(cloud);
    updateControls(cloud, latest?.answer);
    updateScenes();
  }

  function refresh() {
    if (cloud) updateInputs();
    isStale = true;
    if (!isAsking) ask();
  }

  // Only one question is under way at a time. The scenes that pass meanwhile are skipped.
  async function ask() {
    isAsking = true;
    root.setAttribute("aria-busy", true);
    while (isStale) {
      isStale = false;
      try {
        await answerPresentScene();
      } catch (error) {
        readout.complain(`The picture is out of date: ${error.message}`);
        if (!latest) root.dispatchEvent(new CustomEvent("live-failed", { detail: error }));
      }
    }
    isAsking = false;
    if (frame === null) root.setAttribute("aria-busy", false);
  }

  async function answerPresentScene() {
    const loaded = await host.cloud(store.scene.domain, store.scene.cloud);
    if (isStale) return;
    cloud = loaded;
    const wanted = host.nearest?.(store.scene, cloud) ?? store.scene;
    const bearable = fitted(wanted, cloud);
    const notice = bearable.h < wanted.h ? "With so many points, h can be no larger." : "";
    if (!isSame(bearable, store.scene)) store.amend(bearable);
    const scene = { ...store.scene, probe: store.pointer ?? store.scene.probe };
    if (latest && !notice && isSame(scene, latest.scene)) return;
    const answering = host.answer(scene); // The host works while the sheet is laid out.
    const isLaidOut = latest?.sheet.cloud === loaded && latest.scene.n === scene.n;
    const layingOut = isLaidOut ? latest.sheet : sheetOf(loaded, scene.n);
    const [answer, sheet] = await Promise.all([answering, layingOut]);
    for (const name of NUMBERS) [answer[name]] = answer[name];
    latest = { sheet, scene, answer, notice };
    drawSoon();
  }

  function drawSoon() {
    frame ??= requestAnimationFrame(() => {
      frame = null;
      const { sheet, scene, answer, notice } = latest;
      paintPlane(sheet, scene, answer);
      readout.update(sheet, scene, answer, notice);
      updateInputs();
      root.setAttribute("aria-busy", isAsking);
      root.dispatchEvent(new CustomEvent("live-drawn", { bubbles: true, detail: latest }));
    });
  }

  refresh();
  return store;
}
