// The page of depth layers: dragging a box, and sliding through the layers.

const picture = document.querySelector("#picture");
const photo = picture.querySelector("img");
const { width, height } = picture.querySelector("svg").viewBox.baseVal;

function dragBoxes(form) {
  let start, box;
  const pointAt = ({ clientX, clientY }) => {
    const frame = picture.getBoundingClientRect();
    const scaled = (offset, span, size) => Math.round(Math.min(Math.max(offset / span, 0), 1) * size);
    return [scaled(clientX - frame.x, frame.width, width), scaled(clientY - frame.y, frame.height, height)];
  };
  picture.onpointerdown = (event) => {
    [start, box] = [pointAt(event), null];
    picture.setPointerCapture(event.pointerId);
  };
  picture.onpointermove = (event) => {
    if (!start) return;
    const [x, y] = pointAt(event);
    box = { x: Math.min(x, start[0]), y: Math.min(y, start[1]), width: Math.abs(x - start[0]), height: Math.abs(y - start[1]) };
    for (const [name, value] of Object.entries(box)) picture.querySelector("rect").setAttribute(name, value);
  };
  picture.onpointercancel = () => (start = null);
  picture.onpointerup = () => {
    start = null;
    if (!box || Math.min(box.width, box.height) < 4) return;
    form.elements.box.value = Object.values(box).join(", ");
    form.elements.object.value = "";
    form.requestSubmit(form.querySelector("button"));
  };
  form.elements.box.oninput = () => (form.elements.object.value = "");
  form.elements.object.onchange = () => (form.elements.box.value = "");
}

async function slideThrough(figure) {
  const { box, depth, layers, index } = JSON.parse(figure.querySelector("script").textContent);
  const indices = Object.assign(new Image(), { src: index });
  await Promise.all([photo.decode(), indices.decode()]);
  const canvas = Object.assign(figure.querySelector("canvas"), { width: indices.width, height: indices.height });
  const context = canvas.getContext("2d", { willReadFrequently: true });
  const read = (...source) => {
    context.drawImage(...source, 0, 0, canvas.width, canvas.height);
    return context.getImageData(0, 0, canvas.width, canvas.height);
  };
  const layerOf = read(indices).data;
  const shown = read(photo, ...box.map((value) => (value * photo.naturalWidth) / width));
  const [slider, behind] = figure.querySelectorAll("input");
  figure.oninput = () => {
    const chosen = slider.value - 1;
    for (let at = 0; at < layerOf.length; at += 4) {
      const isLit = layerOf[at] === chosen || (behind.checked && layerOf[at] < chosen);
      shown.data[at + 3] = layerOf[at + 3] && (isLit ? 255 : 50);
    }
    context.putImageData(shown, 0, 0);
    const { pixels, low, high } = layers[chosen];
    const range = low === high ? low : `${low} to ${high}`;
    figure.querySelector("figcaption").textContent = `Layer ${chosen + 1} of ${layers.length}: ${depth} ${range}, ${pixels.toLocaleString("en")} pixels.`;
  };
  figure.oninput();
}

dragBoxes(document.querySelector("#choice"));
if (document.querySelector("#layers")) await slideThrough(document.querySelector("#layers"));
