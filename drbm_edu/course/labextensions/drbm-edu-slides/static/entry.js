// JupyterLab asks an extension's entry for its modules. Ours import nothing, so need no bundler.
window._JUPYTERLAB ??= {};
window._JUPYTERLAB["drbm-edu-slides"] = {
  init() {},
  async get(path) {
    const module = await import(path);
    return () => module.default;
  },
};
