// Reads what packing.py wrote.

const READERS = {
  integers: (bytes) => fromBytePlanes(bytes, Int32Array),
  floats: (bytes) => fromBytePlanes(bytes, Float64Array),
  texts: (bytes) => JSON.parse(new TextDecoder().decode(bytes)),
};

/** A copy of `value`, with each packed part in it as an array. */
export async function unpack(value) {
  if (value === null || typeof value !== "object") return value;
  if (Array.isArray(value)) return Promise.all(value.map(unpack));
  if (value.packed) return READERS[value.packed](await inflate(value.bytes));
  const parts = await unpack(Object.values(value));
  return Object.fromEntries(Object.keys(value).map((key, i) => [key, parts[i]]));
}

async function inflate(base64) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  const stream = new Response(bytes).body.pipeThrough(new DecompressionStream("deflate"));
  return new Uint8Array(await new Response(stream).arrayBuffer());
}

function fromBytePlanes(planes, Numbers) {
  const width = Numbers.BYTES_PER_ELEMENT;
  const count = planes.length / width;
  const bytes = new Uint8Array(planes.length);
  for (let plane = 0; plane < width; plane++) {
    for (let i = 0; i < count; i++) bytes[i * width + plane] = planes[plane * count + i];
  }
  return new Numbers(bytes.buffer);
}
