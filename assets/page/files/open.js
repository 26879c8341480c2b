// Where a file leads: on a model's screen it is new data for that model, and elsewhere a new forecast.

import { change, go, here, hold, parsed } from "../core/state.js";

/** @type {(file: File) => void} */
export function openFile(file) {
  const { model, update = model, replace } = here();
  go({ file: hold(file), update, replace });
}

/** @type {(text: string) => void} */
export function openText(text) {
  change({ typed: text });
  openFile(new File([text], "pasted"));
}

/** The reading options that the address holds. @type {() => Options} */
export const answers = () => parsed("answers", {});

/** Each answer is a step of its own, so that Back takes it back. @type {(options: Options, more?: Place) => void} */
export const answer = (options, more) => go({ ...here(), ...more, answers: JSON.stringify(options) });
