// The pictures that need no download: separators, the practice trial and attention checks.

const GREY = 118; // The stage's own, so that a separator is no brighter or darker than what surrounds it.
const CONTRAST = 14;

function sheet(width, height, paint) {
  const canvas = Object.assign(document.createElement("canvas"), { width, height });
  paint(canvas.getContext("2d"));
  return canvas;
}

function disc(context, { x, y, radius }, colour) {
  context.beginPath();
  context.arc(x, y, radius, 0, 2 * Math.PI);
  context.fillStyle = colour;
  context.fill();
}

// Soft clouds of one mean brightness and low contrast, which do not flash (WCAG 2.3.1).
export function separator() {
  const side = 16;
  const noise = Array.from({ length: side * side }, () => (2 * Math.random() - 1) * CONTRAST);
  const mean = noise.reduce((sum, value) => sum + value) / noise.length;
  const pixels = noise.flatMap((value) => [...Array(3).fill(GREY + value - mean), 255]);
  const small = sheet(side, side, (context) => context.putImageData(new ImageData(new Uint8ClampedArray(pixels), side), 0, 0));
  return sheet(256, 256, (context) => {
    context.imageSmoothingQuality = "high";
    context.drawImage(small, 0, 0, 256, 256);
  });
}

export const practice = () =>
  sheet(800, 600, (context) => {
    context.fillStyle = "#b9c2c9";
    context.fillRect(0, 0, 800, 600);
    disc(context, { x: 210, y: 380, radius: 110 }, "#1763a6");
    disc(context, { x: 560, y: 190, radius: 70 }, "#e8590c");
    disc(context, { x: 610, y: 450, radius: 50 }, "#009e73");
  });

export const attentionCheck = ({ width, height, ring }) =>
  sheet(width, height, (context) => {
    context.fillStyle = "#a0a0a0";
    context.fillRect(0, 0, width, height);
    disc(context, ring, "#111");
    disc(context, { ...ring, radius: ring.radius - 10 }, "#fff");
    Object.assign(context, { fillStyle: "#111", font: "600 34px system-ui, sans-serif", textAlign: "center" });
    context.fillText("Tap inside the ring", width / 2, height / 2 + 12);
  });
