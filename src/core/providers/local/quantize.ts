/** Q8_0 stores each 32 weights as a 16-bit scale and 32 signed bytes. */
export const BLOCK_WEIGHTS = 32;
export const BLOCK_BYTES = 34;

/** A bfloat16 is the upper half of a float32. */
export function widen(bfloats: Uint16Array): Float32Array {
  const bits = new Uint32Array(bfloats.length);
  for (let index = 0; index < bits.length; index++) bits[index] = bfloats[index]! << 16;
  return new Float32Array(bits.buffer);
}

export function quantize(weights: Float32Array): Uint8Array {
  const out = new Uint8Array((weights.length / BLOCK_WEIGHTS) * BLOCK_BYTES);
  for (let start = 0, at = 0; start < weights.length; start += BLOCK_WEIGHTS) {
    const end = start + BLOCK_WEIGHTS;
    let largest = 0;
    for (let index = start; index < end; index++) largest = Math.max(largest, Math.abs(weights[index]!));
    const scale = toHalf(largest / 127);
    out[at++] = scale & 0xff;
    out[at++] = scale >> 8;
    const factor = largest && 127 / largest;
    for (let index = start; index < end; index++) out[at++] = Math.floor(weights[index]! * factor + 0.5);
  }
  return out;
}

/** The bits of the float16 nearest to a value that is not negative. */
function toHalf(value: number): number {
  const exponent = Math.max(-14, Math.floor(Math.log2(value)));
  return ((exponent + 14) << 10) + Math.round(value * 2 ** (10 - exponent));
}
