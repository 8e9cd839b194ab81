// Requests to the service. Paths are relative, so that a proxy may put the page in a folder.

const SIGNED_IN = "stillwatch.signedIn";

/** The token is traded for a cookie that scripts cannot read, and is kept nowhere. */
export const session = {
  onneeded: () => {},
  isRemembered: () => localStorage.getItem(SIGNED_IN) !== null,
  /** @param {string} token */
  async begin(token) {
    await api("POST", "api/session", { token });
    localStorage.setItem(SIGNED_IN, "");
  },
  async end() {
    await api("DELETE", "api/session");
    localStorage.removeItem(SIGNED_IN);
    location.reload();
  },
};

/**
 * Throws an Error with the service's own reason.
 * @param {string} method @param {string} path @param {unknown} [body] @returns {Promise<any>}
 */
export async function api(method, path, body = method === "POST" ? {} : undefined) {
  const sent =
    body === undefined ? {} : { body: JSON.stringify(body), headers: { "Content-Type": "application/json" } };
  const response = await fetch(path, { method, ...sent }).catch(() => {
    throw new Error("the service does not answer");
  });
  const answer = await response.json().catch(() => null);
  if (response.status === 401) session.onneeded();
  if (!response.ok) throw new Error(answer?.error ?? `the service answered with status ${response.status}`);
  return answer;
}

/** Makes requests one after another, so that quick changes arrive, and are answered, in order. */
export function inOrder() {
  let last = Promise.resolve();
  /** @type {typeof api} */
  return (method, path, body) => {
    const answer = last.then(() => api(method, path, body));
    last = answer.catch(() => {});
    return answer;
  };
}
