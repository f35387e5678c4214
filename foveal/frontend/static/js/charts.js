// Draws each .chart from the figure inside it. Plotly is large, so only pages with a chart load it.

if (!window.Plotly) {
  await new Promise((onload, onerror) => {
    const src = new URL("../plotly/plotly.min.js", import.meta.url);
    document.head.append(Object.assign(document.createElement("script"), { src, onload, onerror }));
  });
}

const COLOURS = ["#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#8a8f98"];

// In the figure itself, so that a downloaded copy says so too.
const stamped = (axis) => ({ ...axis, title: { text: [axis?.title?.text, "<i>Simulated data</i>"].filter(Boolean).join("<br>") } });

function themed({ layout, simulated }) {
  const style = getComputedStyle(document.body);
  const token = (name) => style.getPropertyValue(name).trim();
  const axis = { gridcolor: token("--line"), zerolinecolor: token("--quiet"), automargin: true, fixedrange: true };
  const defaults = {
    font: { family: style.fontFamily, color: token("--ink"), size: 13 },
    paper_bgcolor: token("--card"),
    plot_bgcolor: token("--card"),
    colorway: COLOURS,
    xaxis: axis,
    yaxis: { ...axis, ticklabelstandoff: 6 },
    legend: { orientation: "h", x: 0, y: 1, yanchor: "bottom" },
  };
  return {
    margin: { t: 28, r: 12, b: 8, l: 8 },
    ...layout,
    template: { layout: defaults },
    ...(simulated && { xaxis: stamped(layout.xaxis) }),
  };
}

export function drawAll() {
  for (const chart of document.querySelectorAll(".chart")) {
    const plot = chart.querySelector(".plot");
    const figure = JSON.parse(chart.querySelector("script").textContent);
    Plotly.react(plot, figure.data, themed(figure), { displayModeBar: false, responsive: true }).then(() => {
      // A point whose customdata is an address on this site leads there.
      plot.removeAllListeners("plotly_click");
      plot.on("plotly_click", ({ points: [{ customdata }] }) => {
        if (!("standalone" in document.body.dataset) && /^(\/[^/]|\?)/.test(customdata)) location.assign(customdata);
      });
      for (const button of chart.querySelectorAll("[data-save]")) {
        const format = button.dataset.save;
        button.onclick = () => Plotly.downloadImage(plot, { format, filename: chart.dataset.title, scale: format === "png" ? 3 : 1 });
        button.disabled = false;
      }
    });
  }
}

matchMedia("(prefers-color-scheme: dark)").addEventListener("change", drawAll);
