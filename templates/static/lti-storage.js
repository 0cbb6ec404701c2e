// A launch without cookies. The LMS's page holds the login's proof (LTI Platform Storage), and this frame the visit.

const PATIENCE_MS = 2000;

// Resolves to the LMS's reply, or to null if it refuses or stays silent, as its mobile apps do.
function ask({ frame, origin }, message) {
  return new Promise((resolve) => {
    const message_id = crypto.randomUUID();
    addEventListener("message", ({ data, origin: sender }) => {
      if (sender !== origin || data?.message_id !== message_id || data.subject !== `${message.subject}.response`) return;
      resolve(data.error ? null : data);
    });
    setTimeout(resolve, PATIENCE_MS, null);
    (frame === "_parent" ? parent : parent.frames[frame]).postMessage({ ...message, message_id }, origin);
  }).catch(() => null);
}

function canKeepVisit() {
  try {
    sessionStorage.setItem("probe", "");
    return true;
  } catch {
    return false;
  }
}

const steps = {
  async put(element) {
    const { key, proof, onward } = element.dataset;
    if (canKeepVisit() && (await ask(element.dataset, { subject: "lti.put_data", key, value: proof }))) {
      return location.replace(onward);
    }
    element.hidden = true;
    document.getElementById("new-window").hidden = false;
  },

  async get(form) {
    const reply = await ask(form.dataset, { subject: "lti.get_data", key: form.dataset.key });
    form.elements.proof.value = reply?.value ?? "";
    form.submit();
  },

  enter({ dataset: { key, token, onward } }) {
    sessionStorage.setItem(key, token);
    location.replace(onward);
  },
};

export default (element) => steps[element.dataset.step](element);
