/** Commands get `CI=1`, and with that pytest's summary says each failure again in full. Its first line is enough. */
export function withoutRepeats(output: string): string {
  const summary = output.lastIndexOf('= short test summary info =');
  const [details, rest] = [output.slice(0, summary), output.slice(summary)];
  if (summary === -1 || !/^E /m.test(details)) return output;
  return details + rest.replace(/^(FAILED .*\r?\n)(?: .*\r?\n)+/gm, '$1');
}
