// A request as text to paste into a shell or a program. The token itself is never part of it.

/**
 * @param {string} json
 * @param {string} url Of the daemon, with a slash at its end.
 * @param {boolean} needsToken
 */
export function asCurl(json, url, needsToken) {
  const header = needsToken ? ' -H "Authorization: Bearer $PLACER_TOKEN"' : "";
  return `curl -sS '${url.replaceAll("'", "%27")}v1/solve'${header} --data-binary @- <<'END'\n${json}\nEND\n`;
}

/** @type {Record<string, string | undefined>} */
const PYTHON_WORDS = { true: "True", false: "False", null: "None" };

/**
 * @param {string} json
 * @param {string} url
 * @param {boolean} needsToken
 */
export function asPython(json, url, needsToken) {
  const literal = json.replace(
    /"[^"\\]*(?:\\.[^"\\]*)*"|true|false|null/g,
    (word) => PYTHON_WORDS[word] ?? word,
  );
  return [
    "from placer_client import Client",
    "",
    `instance = ${literal}`,
    `client = Client(${JSON.stringify(url)})${needsToken ? "  # It reads the token from PLACER_TOKEN." : ""}`,
    "result = client.solve(instance)",
    'print(result["status"], result["value"])',
    "",
  ].join("\n");
}
