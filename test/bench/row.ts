export interface Row {
  measure: string;
  result: string;
  target: string;
  isMet: boolean;
}

export const median = (values: number[]) => values.toSorted((a, b) => a - b)[values.length >> 1];

/** The median time of `work` in milliseconds. */
export async function medianMs(times: number, work: (index: number) => unknown) {
  const samples = [];
  for (let index = 0; index < times; index++) {
    const started = performance.now();
    await work(index);
    samples.push(performance.now() - started);
  }
  return median(samples);
}
