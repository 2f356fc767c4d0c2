// Talking to the server.

export async function ask(path, query, options) {
  const response = await fetch(`api/${path}?${new URLSearchParams(query)}`, options);
  return response.json();
}

/** The messages that answer a run, as they arrive. */
export async function* run(request, signal) {
  const response = await fetch(`api/run?language=${request.language}`, { method: "POST", body: JSON.stringify(request), signal });
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let begun = "";
  for (let piece; !(piece = await reader.read()).done; ) {
    const lines = piece.value.split("\n");
    lines[0] = begun + lines[0];
    begun = lines.pop();
    for (const line of lines) yield JSON.parse(line);
  }
  if (begun) yield JSON.parse(begun);
}

export function save(name, content) {
  const link = Object.assign(document.createElement("a"), { download: name, href: URL.createObjectURL(new Blob([content])) });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}
