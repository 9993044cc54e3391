// Loads the installed plugin in a mock Obsidian. Each input line is an async function's body,
// and its result is printed as JSON.
const { createRequire } = require("node:module");
const { readFileSync, writeFileSync } = require("node:fs");
const { createInterface } = require("node:readline");

const [vault, folder] = process.argv.slice(2);
const fromPlugins = createRequire(`${__dirname}/../../plugins/`);
const { window } = new (fromPlugins("jsdom").JSDOM)("<body></body>", { pretendToBeVisual: true });
for (const name of Object.getOwnPropertyNames(window)) {
  if (!(name in globalThis) && !name.endsWith("Storage")) globalThis[name] = window[name];
}
window.Element.prototype.scrollIntoView = () => {};
fromPlugins("obsidian-test-mocks/setup").setup();
const obsidian = fromPlugins("obsidian-test-mocks/obsidian");

/** Resolves with the first true result of `test`, which is tried after each change of the page. */
function until(test) {
  return new Promise((resolve) => {
    const check = () => test() && (observer.disconnect(), resolve(test()));
    const observer = new MutationObserver(check);
    observer.observe(document.body, { subtree: true, childList: true, characterData: true, attributes: true });
    check();
  });
}

async function main() {
  const module = { exports: {} };
  const load = new Function("module", "require", readFileSync(`${folder}/main.js`, "utf8"));
  load(module, (name) => (name === "obsidian" ? obsidian : require(name)));

  const app = obsidian.App.createConfigured__({ adapter: obsidian.FileSystemAdapter.create__(vault) });
  const plugin = new module.exports.default(app, require(`${folder}/manifest.json`));
  await plugin.onload();
  const view = plugin.views__.get("laplasd")(app.workspace.getRightLeaf(false));
  const leaf = document.body.createDiv({ cls: "workspace-leaf-content", attr: { "data-type": "laplasd" } });
  leaf.append(view.contentEl);
  view.contentEl.addClass("view-content");
  document.body.append(...plugin.statusBarItems__);
  await view.onOpen();

  const opened = [];
  app.workspace.getLeaf = () => ({ openFile: (file, { eState }) => opened.push([file.path, eState]) });
  obsidian.Modal.prototype.open = function () {
    // The mock's own `open` closes it again at once.
    const box = document.body.createDiv("modal");
    box.append(this.contentEl);
    this.setCloseCallback(() => box.remove()).onOpen();
  };
  obsidian.Notice.prototype.constructor__ = (text) => document.body.createDiv({ cls: "notice", text });
  window.HTMLElement.prototype.isShown = function () {
    return !this.closest("[hidden]"); // jsdom lays nothing out
  };
  const find = (selector, text) =>
    [...document.querySelectorAll(selector)].find((each) => each.textContent.includes(text));
  const tools = {
    obsidian,
    app,
    plugin,
    sidebar: view,
    opened,
    until,
    require,
    shown: (selector, text = "") => until(() => find(selector, text)),
    file: async (path) => app.vault.getFileByPath(path) ?? app.vault.create(path, readFileSync(`${vault}/${path}`, "utf8")),
    async show(path) {
      const file = await tools.file(path);
      app.workspace.getActiveFile = () => file;
      app.workspace.trigger("file-open", file);
    },
    async edit(file) {
      const editor = new (class extends obsidian.Editor {})();
      editor.setValue(await app.vault.read(file));
      const view = Object.create(obsidian.MarkdownView.prototype, {
        file: { value: file },
        editor: { value: editor },
        getMode: { value: () => "source" },
        save: { value: async () => writeFileSync(`${vault}/${file.path}`, editor.getValue()) },
      });
      app.workspace.getLeavesOfType = () => [{ view }];
      app.workspace.iterateAllLeaves = (visit) => visit({ view });
      return editor;
    },
    type(input, text) {
      input.value = text;
      input.dispatchEvent(new window.Event("input"));
    },
    press: (element, key) => element.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true })),
  };
  for await (const line of createInterface({ input: process.stdin })) {
    const step = new main.constructor(...Object.keys(tools), JSON.parse(line));
    console.log(JSON.stringify((await step(...Object.values(tools))) ?? null));
  }
  process.exit();
}

main();
