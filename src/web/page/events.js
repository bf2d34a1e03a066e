// Reads server-sent events from a response. EventSource cannot send a token; fetch can.

/**
 * @param {ReadableStream<BufferSource>} body
 * @returns {AsyncGenerator<{name: string, data: any}>}
 */
export async function* readEvents(body) {
  const reader = body.pipeThrough(new TextDecoderStream()).getReader();
  let unfinished = "";
  let name = "";
  /** @type {string[]} */
  let data = [];
  for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
    const lines = (unfinished + chunk.value).split(/\r?\n/);
    unfinished = lines.pop() ?? "";
    for (const line of lines) {
      if (line.startsWith("event:")) name = line.slice("event:".length).trim();
      if (line.startsWith("data:")) data.push(line.slice("data:".length));
      if (line !== "") continue;
      if (data.length > 0) yield { name, data: JSON.parse(data.join("\n")) };
      name = "";
      data = [];
    }
  }
}
