// The access token that a server beyond loopback may ask for. It is kept until the tab closes.

const KEY = "token";

export const keepToken = (token) => sessionStorage.setItem(KEY, token);

/** The headers that carry it, or undefined if there is none. */
export function authorization() {
  const token = sessionStorage.getItem(KEY);
  return token ? { Authorization: `Bearer ${token}` } : undefined;
}
