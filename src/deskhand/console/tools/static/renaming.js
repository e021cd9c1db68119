// Renames parameters and lookups in a Liquid template or in CEL.
const MARKUP = /\{\{.*?\}\}|\{%.*?%\}/gs;
const WORD = String.raw`[\p{L}_][\p{L}\p{N}_-]*`;
const STRING = String.raw`"[^"]*"|'[^']*'`;
// A filter's name, a path with its first two steps, or a string.
const TOKEN = new RegExp(String.raw`\|\s*${WORD}|(?<![.\]])(${WORD}|\[(?:${STRING})\])(\.${WORD}|\[(?:${STRING})\])?|\.${WORD}|${STRING}`, "gu");

const nameIn = (step) => step.replace(/^\.|^\[.|.\]$/g, "");
const isWord = (name) => new RegExp(`^${WORD}$`, "u").test(name);
const bracketed = (name) => `[${JSON.stringify(name)}]`;

/** `names` maps old names to new ones. With a `root`, parameters are that variable's fields. */
export function renamed(template, names, root) {
  return template.replace(MARKUP, (markup) => markup.replace(TOKEN, (token, first, second = "") => {
    const name = first && names.get(root ? first === root && nameIn(second) : nameIn(first));
    if (!name) return token;
    if (root) return root + (isWord(name) ? `.${name}` : bracketed(name));
    return (isWord(name) ? name : bracketed(name)) + second;
  }));
}

// A string, or a path with its first two steps.
const CEL_TOKEN = /"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|(?<![\w.])([A-Za-z_]\w*)(?![\w(])(\.[A-Za-z_]\w*(?![\w(])|\[(?:"[^"]*"|'[^']*')\])?/g;

/** The same for an expression. */
export function renamedInCel(source, names, root) {
  return source.replace(CEL_TOKEN, (token, first, second = "") => {
    const name = first && names.get(root ? first === root && nameIn(second) : first);
    if (!name) return token;
    return root ? root + (/^[A-Za-z_]\w*$/.test(name) ? `.${name}` : bracketed(name)) : name + second;
  });
}

/** The controls of a template: one, or one for each of its languages. */
export const controlsOf = (editor, field) => [...editor.querySelectorAll(`:is(input, textarea)[name="${field}"], textarea[name^="${field}@"]`)];

/** Leaves a control alone if its text is the same, since setting it would move the caret. */
export function rewrite(control, text) {
  if (control.value !== text) control.value = text;
}
