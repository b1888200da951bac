// The host of the live pictures on the site: a worker answers, and the address keeps the scene.
// A page that is a local file may fetch nothing, so the engine and the clouds come as scripts.
import { closest } from "../../../lipbook/live/page/controls.js";
import { element } from "../../../lipbook/live/page/elements.js";
import { mount } from "../../../lipbook/live/page/picture.js";
import { addressOf, sceneInAddress } from "./address.js";

const ENGINE = new URL("engine.js", document.currentScript.src).href;
const PAUSE = 150; // Milliseconds. Browsers limit how often the address may change.
const deliveries = new Map();

const bytesOf = (base64) => Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0));

// Promises what a script has put into its own element, after prepare. A failure is not remembered.
function delivered(address, prepare) {
  if (!deliveries.has(address)) {
    const script = element("script");
    const loading = new Promise((resolve, reject) => {
      script.addEventListener("load", () => resolve(script.delivery));
      script.addEventListener("error", () => {
        deliveries.delete(address);
        reject(new Error("a file could not be loaded"));
      });
    });
    deliveries.set(address, loading.then(prepare));
    script.src = address;
    document.head.append(script);
  }
  return deliveries.get(address);
}

// Returns a function that promises the Answer to a Question.
function startEngine(engine) {
  if (!engine.module) throw new Error("the solver could not be compiled when the site was built");
  const worker = new Worker(
    URL.createObjectURL(new Blob([engine.worker], { type: "text/javascript" })),
  );
  const replies = []; // For each question under way, the function that takes its reply.
  let failure = null;
  worker.addEventListener("message", ({ data }) => replies.shift()(data));
  worker.addEventListener("error", () => {
    failure = { error: "the solver could not be started" };
    for (const reply of replies.splice(0)) reply(failure);
  });
  worker.postMessage(bytesOf(engine.module));

  return async (question) => {
    worker.postMessage(engine.question.map((name) => question[name]));
    const { fields, error } = failure ?? (await new Promise((resolve) => replies.push(resolve)));
    if (error !== undefined) throw new Error(error);
    return Object.fromEntries(engine.answer.map((name, k) => [name, fields[k]]));
  };
}

const unpackCloud = (cloud) => ({
  ...cloud,
  points: new Float64Array(bytesOf(cloud.points).buffer),
});

// This is Scene.question, with what the build has put into tables.
function questionOf(scene, cloud, setup) {
  return {
    points: cloud.points.slice(0, 2 * scene.n),
    labels: scene.labels.flat(),
    probe: scene.probe,
    apex: scene.apex,
    gap: cloud.gaps.get(scene.n),
    kernel: [setup.choices.kernel.indexOf(scene.kernel)],
    edges: [Number(scene.edges)],
    paths: [Number(scene.show === "path")],
    cone: [Number(scene.show === "cone")],
    h: [scene.h],
    eps: [scene.eps],
    slope: [scene.slope],
    sigma: [cloud.sigmas.get(scene.h)],
    reach: [cloud.reach ?? Infinity],
  };
}

// An address, or a change of domain, may bring an n or an h for which the tables have no entry.
function tabulated(scene, cloud) {
  const sizes = [...cloud.gaps.keys()];
  const lengths = [...cloud.sigmas.keys()];
  return { ...scene, n: sizes[closest(sizes, scene.n)], h: lengths[closest(lengths, scene.h)] };
}

function bringToLife(place, number) {
  const setup = JSON.parse(place.querySelector("script").textContent);
  const still = place.querySelector(".live-still");
  const root = element("div");
  const complain = (text) => place.prepend(element("p", "live-notice", text));
  const { scene, unread } = sceneInAddress(number, setup);
  if (unread.length > 0)
    complain(`The address has no valid ${unread.join(" or ")}, so that is as at the start.`);

  async function cloudOf(domain, kind) {
    const entry = setup.clouds[domain][kind];
    const cloud = await delivered(entry.address, unpackCloud);
    entry.cloud ??= {
      ...cloud,
      gaps: new Map([...cloud.gaps, ...entry.gaps]),
      sigmas: new Map([...cloud.sigmas, ...entry.sigmas]),
    };
    return entry.cloud;
  }

  let timer = null;
  const host = {
    cloud: cloudOf,
    nearest: tabulated,
    async answer(asked) {
      const respond = await delivered(ENGINE, startEngine);
      return respond(questionOf(asked, await cloudOf(asked.domain, asked.cloud), setup));
    },
    keep(kept) {
      clearTimeout(timer);
      timer = setTimeout(
        () => history.replaceState(null, "", addressOf(number, setup, kept)),
        PAUSE,
      );
    },
    addressOf: (linked) => addressOf(number, setup, linked),
  };
  root.addEventListener(
    "live-failed",
    ({ detail }) => {
      root.remove();
      still.hidden = false;
      complain(`This picture cannot move here: ${detail.message}.`);
    },
    { once: true },
  );

  place.id = `live-${number}`;
  still.hidden = true;
  place.append(root);
  mount(root, setup, scene, host);
  window.offerFullScreen?.(root);
  if (location.hash === `#${place.id}`)
    window.addEventListener("load", () => place.scrollIntoView());
}

document.querySelectorAll(".live-place").forEach((place, k) => bringToLife(place, k + 1));
