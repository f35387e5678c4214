// An upload loses its folders on the way, so their paths are sent beside the files.

const form = document.querySelector("[data-most-files]");
const { name, uploads, folder, folder_paths: paths } = Object.fromEntries([...form.elements].map((field) => [field.name, field]));

function update() {
  const relative = [...folder.files].map((file) => file.webkitRelativePath.split("/"));
  paths.value = JSON.stringify(relative.map((parts) => parts.slice(1).join("/")));
  name.value ||= relative[0]?.[0] ?? uploads.files[0]?.name.match(/(.+)\.zip$/i)?.[1] ?? "";
  const tooMany = uploads.files.length + folder.files.length > Number(form.dataset.mostFiles);
  uploads.setCustomValidity(tooMany ? `These are more than ${form.dataset.mostFiles} files. Upload them as a ZIP.` : "");
}

for (const field of [uploads, folder]) field.addEventListener("change", update);
update();
