/** The longest that a double click takes by default, on Windows and macOS. */
export const DOUBLE_CLICK_MS = 500;

let last = { place: '', at: 0 };

/**
 * Notes a click on a place, such as a run's row, and tells whether it is the second of a double click. By then the
 * first has often put another button there, such as Stop in place of Resume.
 */
export function isSecondClick(place: string): boolean {
  const now = Date.now();
  if (place === last.place && now - last.at < DOUBLE_CLICK_MS) return true;
  last = { place, at: now };
  return false;
}
