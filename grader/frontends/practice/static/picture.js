// Shows the problem's picture. The server (pictures.py) sends one *frame* for each position of the
// slider, and each frame holds an ECharts option, which describes a whole chart.

import { $ } from "./dom.js";
import { ask } from "./server.js";

const dark = matchMedia("(prefers-color-scheme: dark)");

export class Picture {
  #echarts;
  #chart;
  #frames = [];
  #hasRun = false;
  #latest = 0; // the number of the latest request, so that responses to earlier ones are ignored

  constructor() {
    $("#slider input").addEventListener("input", () => this.#paint());
    dark.addEventListener("change", () => this.#paint());
    // This also fires when the Picture tab is opened, because a hidden chart has no size.
    new ResizeObserver(() => this.#paint()).observe($("#chart"));
    this.draw();
  }

  /**
   * Fetch the frames, and show the current one. `work` is `{ source }` to draw the learner's results
   * too, null if their code was run but gave no result, and undefined if it has not been run.
   */
  async draw(work) {
    const mine = ++this.#latest;
    try {
      const picture = await (work ? ask("POST", "picture", work) : ask("GET", "picture"));
      this.#echarts ??= (await import("/lib/echart/index.js")).echarts;
      if (mine !== this.#latest) return;
      const slider = $("#slider input");
      slider.max = picture.frames.length - 1;
      if (!this.#frames.length) slider.value = picture.start;
      [this.#frames, this.#hasRun] = [picture.frames, work !== undefined];
      $("#slider").hidden = picture.frames.length < 2;
      $("#slider span").textContent = picture.slider;
      $("#caption").textContent = picture.caption;
      $("#chart").hidden = false;
      const isNews = $("#picture").hidden && picture.frames.some((frame) => frame.has_yours);
      $("#picture-tab").classList.toggle("fresh", isNews);
      this.#paint();
    } catch (error) {
      if (mine === this.#latest) this.#fail(error);
    }
  }

  /** Show the frame that the slider selects, unless the chart is hidden. */
  #paint() {
    const frame = this.#frames[$("#slider input").value];
    if (!frame || !$("#chart").clientWidth) return;
    $("#slider output").textContent = frame.label;
    $("#slider input").setAttribute("aria-valuetext", frame.label);
    $("#picture-note").textContent = this.#note(frame);
    try {
      this.#chart ??= this.#echarts.init($("#chart"), null, { renderer: "svg" });
      this.#chart.resize();
      this.#chart.setOption({ animation: false, ...frame.option }, { notMerge: true });
      this.#chart.setTheme(theme());
    } catch (error) {
      this.#fail(error);
    }
  }

  #note(frame) {
    if (frame.has_gaps) return "Your code's result holds NaN or infinity. Those values are not drawn.";
    if (frame.has_yours) return "Your code's result is drawn as of its last run.";
    if (this.#hasRun) return "Your code gave no result that can be drawn here.";
    return "Run your code to see its result here too.";
  }

  #fail(error) {
    this.#chart?.dispose();
    [this.#chart, this.#frames] = [null, []];
    $("#chart").hidden = $("#slider").hidden = true;
    $("#caption").textContent = "The picture cannot be drawn. Run and Submit do not need it.";
    $("#picture-note").textContent = error.message;
  }
}

/** Return an ECharts theme in the page's colours. It applies wherever the problem sets none. */
function theme() {
  const colour = (name) => getComputedStyle(document.body).getPropertyValue(name);
  const [ink, soft, line, paper] = ["--ink", "--soft", "--line", "--paper"].map(colour);
  const axis = {
    axisLine: { lineStyle: { color: soft } },
    axisLabel: { color: soft },
    splitLine: { lineStyle: { color: line } },
  };
  const text = { textStyle: { color: ink } };
  return {
    darkMode: dark.matches,
    textStyle: { color: ink, fontFamily: "system-ui, sans-serif" },
    title: text,
    legend: text,
    // A tooltip is not rendered as HTML, because it may quote what the learner's code returned.
    tooltip: { ...text, renderMode: "richText", backgroundColor: paper },
    scatter: { label: { backgroundColor: paper } },
    valueAxis: axis,
    categoryAxis: axis,
    logAxis: axis,
  };
}
