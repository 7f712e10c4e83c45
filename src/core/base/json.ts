/** Nothing if the text is no JSON. */
export function jsonOf(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** Nothing if the text is no JSON object. */
export function objectIn(text: string): Record<string, unknown> | undefined {
  const value = jsonOf(text);
  return isRecord(value) ? value : undefined;
}

/** Without the keys that are null or undefined. */
export function withoutEmpty(fields: object): Record<string, unknown> {
  return Object.fromEntries(Object.entries(fields).filter(([, value]) => (value ?? null) !== null));
}
