// The scripts' own sentences, which the page carries in the reader's language.

export const words = (name, values = {}) => document.getElementById("words").dataset[name].replace(/\{(\w+)\}/g, (_, key) => values[key]);
