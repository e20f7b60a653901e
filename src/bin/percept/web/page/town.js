// A town's day, played back on its level.

import { changed, replace } from "./address.js";
import { get } from "./api.js";
import { fill, h } from "./dom.js";
import { picture } from "./level/picture.js";
import { failure, longList, wholeNumber } from "./parts.js";
import { t } from "./words.js";

const MINUTE_MS = 120;
/** What is said stays over the speaker for this many minutes. */
const SPEECH_MINUTES = 3;

/** @param {number} minutes Since 06:00. */
const clock = (minutes) => new Date((minutes + 360) * 60_000).toISOString().slice(11, 16);

/** @param {Record<string, string>} settings */
export async function townView(settings) {
  /** @type {TownDay} */
  const { level, tile_size, day, days, minutes, residents } = await get("town/day", {
    run: settings.run,
    day: settings.day,
  });
  let [chosen, timer] = [residents.find(({ name }) => name === settings.resident) ?? residents[0], 0];
  const slider = h("input", {
    type: "range",
    max: minutes,
    "aria-label": t("Time"),
    "data-keeps": "time",
    input: show,
    change: keep,
  });
  slider.valueAsNumber = wholeNumber(settings.time);
  const [time, details, button] = [h("output"), h("div"), h("button", { class: "button", click: play }, t("Play"))];
  const names = residents.map(({ name }) => h("option", { selected: name === chosen.name }, name));
  /** @type {HTMLSelectElement} */
  const choice = h(
    "select",
    { "aria-label": t("Resident"), change: () => choose(residents[choice.selectedIndex]) },
    names,
  );

  /** @type {(resident: Life) => Point} */
  const placeOf = ({ track }) => {
    const [x, y] = (track.findLast(([from]) => from <= slider.valueAsNumber) ?? track[0])[1];
    return [(x + 0.5) * tile_size[0], (y + 0.5) * tile_size[1]];
  };

  /** @param {Life} resident */
  function choose(resident) {
    [chosen, choice.selectedIndex] = [resident, residents.indexOf(resident)];
    show();
    keep();
  }

  function show() {
    const now = slider.valueAsNumber;
    fill(time, (slider.ariaValueText = clock(now)));
    const pin = (/** @type {Life} */ own) => {
      const line = own.events.findLast(([at, { kind }]) => kind === "say" && at <= now && at > now - SPEECH_MINUTES);
      return { at: placeOf(own), name: own.name, says: line?.[1].text, isChosen: own === chosen };
    };
    drawing?.show({ pins: residents.map(pin) });
    fill(details, lifeOf(chosen, residents, now));
  }

  function keep() {
    replace(changed({ time: slider.value, resident: chosen.name }));
  }

  function play() {
    const tick = () => {
      if (!slider.isConnected) return clearInterval(timer);
      slider.stepUp();
      show();
      if (slider.valueAsNumber >= minutes) play();
    };
    clearInterval(timer);
    timer = timer ? 0 : setInterval(tick, MINUTE_MS);
    fill(button, t(timer ? "Pause" : "Play"));
    keep();
  }

  /** @type {(index: number, at: Point) => void} */
  const chooseNearest = (_, [x, y]) => {
    const distance = (/** @type {Life} */ own) => Math.hypot(placeOf(own)[0] - x, placeOf(own)[1] - y);
    choose(residents.reduce((best, own) => (distance(own) < distance(best) ? own : best)));
  };
  const plan = await get("level", { handle: level, art: true }).catch(failure);
  const drawing = plan instanceof Node ? undefined : picture(plan, chooseNearest);
  show();
  const tab = (/** @type {number} */ own) =>
    h(
      "a",
      { class: "button", href: changed({ day: own, time: null }), "aria-current": own === day && "true" },
      t("Day {0}", own),
    );
  return [
    h("h1", {}, t("A town's day"), h("span", "faint", ` ${level}`)),
    h("div", "filters player", days > 1 && Array.from({ length: days }, (_, at) => tab(at + 1)), button, time, slider),
    h(
      "div",
      "level beside",
      drawing?.element ?? plan,
      h("aside", { class: "inspector", tabindex: 0 }, choice, details),
    ),
  ];
}

/**
 * What a resident does, means to do, has said or heard, and remembers.
 * @param {Life} resident
 * @param {Life[]} all
 * @param {number} now
 */
function lifeOf(resident, all, now) {
  const past = (/** @type {Life} */ own, /** @type {string} */ kind) =>
    own.events.filter(([at, event]) => at <= now && event.kind === kind);
  const [doing, plan] = ["act", "plan"].map((kind) => past(resident, kind).at(-1)?.[1]);
  const speech = all
    .flatMap((own) => past(own, "say"))
    .filter(([, { resident: from, to }]) => [from, to].includes(resident.name))
    .sort(([a], [b]) => b - a)
    .map(([at, { resident: from, to, text }]) => [at, `${from} → ${to}: ${text}`]);
  const memories = resident.memories.filter(([at]) => at <= now).toReversed();
  const item = (/** @type {(string | number)[]} */ [at, text]) =>
    h("li", {}, h("span", "faint", clock(+at)), ` ${text}`);
  const part = (/** @type {string} */ title, /** @type {Child} */ body) => body && [h("h2", {}, t(title)), body];
  return [
    part("Doing", doing && h("p", {}, doing.text)),
    part("Plan", plan && h("p", "written", plan.text.replaceAll("; ", "\n"))),
    part("Speech", speech.length > 0 && longList(speech, item, 10)),
    part("Memories", longList(memories, item, 30)),
  ];
}
