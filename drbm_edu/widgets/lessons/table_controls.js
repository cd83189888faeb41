// The server drops a connection that carries over 10 MiB at once, so a large file is never sent.
function render({ model, el }) {
  const input = Object.assign(document.createElement("input"), { type: "file", hidden: true });
  const button = document.createElement("button");
  button.textContent = model.get("description");
  button.className = "jupyter-widgets jupyter-button widget-button";
  button.style.width = "calc(100% - 4px)";
  button.addEventListener("click", () => input.click());
  input.addEventListener("change", async () => {
    const [file] = input.files;
    if (!file) return;
    const bytes = file.size > model.get("max_bytes") ? new ArrayBuffer(0) : await file.arrayBuffer();
    const { name, size, lastModified } = file;
    model.set("value", [{ name, size, last_modified: lastModified, content: new DataView(bytes) }]);
    model.save_changes();
    input.value = ""; // or choosing the same file again, after mending it, would do nothing
  });
  el.append(button, input);
}

export default { render };
