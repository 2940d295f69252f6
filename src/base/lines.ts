/** The lines of a stream of text, in the batches in which they arrive. */
export async function* readLines(
  chunks: AsyncIterable<Uint8Array>,
  encodingOf: (first: Uint8Array) => string = () => "utf-8",
): AsyncIterable<string[]> {
  let decoder: InstanceType<typeof TextDecoder> | undefined;
  let partial = "";
  for await (const chunk of chunks) {
    decoder ??= new TextDecoder(encodingOf(chunk));
    const lines = decoder.decode(chunk, { stream: true }).split("\n");
    lines[0] = partial + lines[0];
    partial = lines.pop() ?? "";
    if (lines.length) yield lines;
  }
  partial += decoder?.decode() ?? "";
  if (partial) yield [partial];
}
