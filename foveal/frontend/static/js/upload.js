// An upload loses its folders on the way, so their paths are sent beside the files.

const form = document.querySelector("[data-most-files]");
const { name, uploads, folder, folder_paths: paths } = Object.fromEntries([...form.elements].map((field) => [field.name, field]));

function update() {
  const relative = [...folder.files].map((file) => file.webkitRelativePath.split("/"));
  paths.value = JSON.stringify(relative.map((parts) => parts.slice(1).join("/")));
  name.value ||= relative[0]?.[0] ?? uploads.files[0]?.name.match(/(.+)\.zip$/i)?.[1] ?? "";
  uploads.setCustomValidity(refusal([...uploads.files, ...folder.files]));
}

// A browser whose upload is refused midway shows only a broken connection.
function refusal(files) {
  const { mostFiles, mostGb } = form.dataset;
  if (files.length > Number(mostFiles)) return `These are more than ${mostFiles} files. Upload them as a ZIP.`;
  const bytes = files.reduce((sum, file) => sum + file.size, 0);
  return bytes > Number(mostGb) * 2 ** 30 ? `These are more than ${mostGb} GB. Upload them in parts.` : "";
}

for (const field of [uploads, folder]) field.addEventListener("change", update);
update();
