// Consent is given in another tab, which can't reach this frame. So the frame asks until it has been given.

import { show } from "./pages.js";
import { request } from "./visit.js";

export default function awaitConsent(link) {
  link.addEventListener("click", async () => {
    while (link.isConnected) {
      await new Promise((resolve) => setTimeout(resolve, 1500));
      const response = await request(link.dataset.state).catch(() => null);
      if (response?.status === 401) return;
      if (response?.ok && (await response.json()).connected) return show(location.href);
    }
  }, { once: true });
}
