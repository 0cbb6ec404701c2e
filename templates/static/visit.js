// Ties this tab's requests to the visit that its page came from.

export const coursePath = location.pathname.match(/^\/courses\/\d+\//)?.[0];
// Where the browser keeps no cookie, the visit's token is held here.
export const token = storedToken();
const tabKey = document.querySelector("meta[name=tab-key]")?.content;
let displaced = false;

function storedToken() {
  try {
    return coursePath && sessionStorage.getItem(coursePath);
  } catch {
    return null; // Storage is blocked, so the cookie is all there is.
  }
}

// A launch in another tab takes the cookie, perhaps for another person.
if (tabKey) {
  const tabs = new BroadcastChannel(coursePath);
  const visit = tabKey.split(".")[0];
  tabs.onmessage = ({ data }) => { displaced ||= data !== visit; };
  tabs.postMessage(visit);
}

// Whether a link that the browser follows by itself stays in this tab's visit.
export const cookieIsOurs = () => !token && !displaced;

export function request(url, options = {}) {
  const headers = token ? { Authorization: `Bearer ${token}` } : tabKey ? { "CourseLens-Tab": tabKey } : {};
  return fetch(url, { ...options, headers });
}
