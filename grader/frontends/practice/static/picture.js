// The problem's picture: one ECharts option for each position of the slider.

import { $ } from "./dom.js";
import { ask } from "./server.js";

const dark = matchMedia("(prefers-color-scheme: dark)");

export class Picture {
  #echarts;
  #chart;
  #frames = [];
  #hasRun = false;
  #latest = 0;

  constructor() {
    $("#slider input").addEventListener("input", () => this.#paint());
    dark.addEventListener("change", () => this.#paint());
    // This also tells when the tab is first opened: a hidden chart has no size.
    new ResizeObserver(() => this.#paint()).observe($("#chart"));
    this.draw();
  }

  /** `work` is the learner's code, once it has been run. Null: it gave no result. */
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

/** The page's own colours, for whatever the problem's option leaves open. */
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
    // Not HTML, since a tooltip may quote what the learner's code returned.
    tooltip: { ...text, renderMode: "richText", backgroundColor: paper },
    scatter: { label: { backgroundColor: paper } },
    valueAxis: axis,
    categoryAxis: axis,
    logAxis: axis,
  };
}
