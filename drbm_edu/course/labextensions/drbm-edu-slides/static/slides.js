// jupyterlab-slideshow shows the open notebook as slides. This plugin adds what a class needs:
// the lesson is run when the show starts, and one key press moves by one whole slide.

const KEYS = [
  { by: 1, keys: ["Space", "ArrowRight", "PageDown"] },
  { by: -1, keys: ["Shift Space", "ArrowLeft", "PageUp"] },
];
// More specific than the selector of jupyterlab-slideshow's own keys, so that ours win.
const ON_A_SLIDE = "body .jp-Deck .jp-Notebook.jp-mod-commandMode:not(.jp-mod-readWrite) :focus";
const BEGINNINGS = ["slide", "subslide", "fragment"];

const slideType = (cell) => cell.model.getMetadata("slideshow")?.slide_type;
const hasCode = (cell) => cell.model.type === "code" && cell.model.sharedModel.source.trim() !== "";

/** The slides, each as the indices of its cells. */
function slidesOf(notebook) {
  const slides = [];
  notebook.widgets.forEach((cell, index) => {
    if (["skip", "notes"].includes(slideType(cell))) return;
    if (BEGINNINGS.includes(slideType(cell)) || slides.length === 0) slides.push([]);
    slides.at(-1).push(index);
  });
  return slides;
}

class Show {
  constructor(panel, commands) {
    this.panel = panel;
    this.notebook = panel.content;
    this.commands = commands;
    this.hasRun = false;
    this.isRestarting = false;

    const session = panel.sessionContext;
    session.iopubMessage.connect((_, message) => this.noteRun(message));
    session.kernelChanged.connect(() => (this.hasRun = false));
    session.statusChanged.connect((_, status) => this.noteStatus(status));
    this.notebook.activeCellChanged.connect(() => this.update());
    panel.node.addEventListener("toggle", (event) => this.showOpened(event.target), true);
    // jupyterlab-slideshow marks the panel that it presents with a class.
    new MutationObserver(() => this.update()).observe(panel.node, { attributeFilter: ["class"] });
  }

  get isOn() {
    return this.panel.hasClass("jp-Deck");
  }

  /** A lecturer who has run the lesson already keeps what its explorers have learned. */
  noteRun(message) {
    const last = this.notebook.widgets.findLast(hasCode);
    if (message.content.code && message.content.code === last?.model.sharedModel.source) {
      this.hasRun = true;
    }
  }

  /** After a crash the lesson waits for the next slide, or it could crash again without end. */
  noteStatus(status) {
    if (status === "restarting" || status === "autorestarting") {
      this.hasRun = false;
      this.isRestarting = status === "restarting";
    } else if (status === "idle" && this.isRestarting) {
      this.isRestarting = false;
      this.update();
    }
  }

  async update() {
    if (!this.isOn) return;
    await this.panel.context.ready;
    this.acceptDashes();
    const slides = slidesOf(this.notebook);
    this.panel.node.dataset.slide = `${this.place(slides) + 1} / ${slides.length}`;
    await this.panel.sessionContext.ready;
    if (this.isOn && !this.hasRun) await this.runLesson();
  }

  /** Both "-" and "" mean "on the same slide", but jupyterlab-slideshow knows only the second. */
  acceptDashes() {
    for (const cell of this.notebook.widgets.filter((cell) => slideType(cell) === "-")) {
      cell.model.setMetadata("slideshow", { slide_type: "" });
    }
  }

  async runLesson() {
    this.hasRun = true;
    this.panel.addClass("drbm-running");
    const active = this.notebook.activeCellIndex;
    const finished = this.commands.execute("notebook:run-all-cells");
    this.notebook.activeCellIndex = active; // the command has jumped to the last cell
    await finished.finally(() => this.panel.removeClass("drbm-running"));
  }

  /** A solution that opens below the edge of the screen is scrolled into view. */
  showOpened(details) {
    if (this.isOn && details.open) details.scrollIntoView({ block: "nearest" });
  }

  place(slides) {
    return slides.findLastIndex((cells) => cells[0] <= this.notebook.activeCellIndex);
  }

  /** Stop at the slide's first code, so that Ctrl+Enter runs it. */
  move(by) {
    const slides = slidesOf(this.notebook);
    const cells = slides[this.place(slides) + by];
    if (!cells) return;
    const firstCode = cells.find((index) => hasCode(this.notebook.widgets[index]));
    this.notebook.activeCellIndex = firstCode ?? cells[0];
    if (slideType(this.notebook.widgets[cells[0]]) !== "fragment") {
      this.notebook.outerNode.scrollTop = 0;
    }
  }
}

function activate(app) {
  const href = new URL("slides.css", import.meta.url);
  document.head.append(Object.assign(document.createElement("link"), { rel: "stylesheet", href }));

  const shows = new WeakMap();
  app.docRegistry.addWidgetExtension("Notebook", {
    createNew: (panel) => void shows.set(panel, new Show(panel, app.commands)),
  });

  const command = "drbm-edu:move-by-slides";
  app.commands.addCommand(command, {
    label: ({ by }) => (by > 0 ? "Next Slide" : "Previous Slide"),
    execute: ({ by }) => shows.get(app.shell.currentWidget)?.move(by),
  });
  for (const { by, keys } of KEYS) {
    for (const key of keys) {
      app.commands.addKeyBinding({ command, args: { by }, keys: [key], selector: ON_A_SLIDE });
    }
  }
}

export default { id: "drbm-edu-slides:plugin", autoStart: true, activate };
