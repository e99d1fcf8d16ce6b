// Sends an export, and shows how far the upload and then the import have come. Only XMLHttpRequest reports an upload.

import { clearErrors, detailOf, showError } from "./forms.js";
import { reportConnection } from "./toasts.js";

const form = document.getElementById("import");
const bar = document.getElementById("progress-bar");
const label = document.getElementById("progress-stage");

function setBusy(isBusy) {
  form.querySelector("button.primary").disabled = isBusy;
  document.getElementById("progress").hidden = !isBusy;
}

function showProgress({ stage, done, total }) {
  if (!stage) return;
  if (label.textContent !== `${stage}…`) label.textContent = `${stage}…`;
  if (total > 1) bar.value = done / total;
  else bar.removeAttribute("value");
}

function lastLineOf(request) {
  return JSON.parse(request.responseText.split("\n").at(-2) ?? "{}");
}

function finish(request) {
  const outcome = request.status === 200 ? lastLineOf(request) : {};
  if (outcome.address) return location.assign(outcome.address);
  setBusy(false);
  reportConnection(request.status || undefined);
  form.elements[outcome.field]?.closest("details")?.setAttribute("open", "");
  const { currency } = form.elements;
  if (outcome.field === "currency") currency.value ||= currency.dataset.likely;
  if (outcome.field) showError(form, outcome.field, outcome.detail);
  else if (request.status === 413) showError(form, "file", "The server, or a proxy before it, refused a file this large.");
  else if (request.status >= 400) showError(form, "", detailOf(request.responseText));
  else showError(form, "", "The answer broke off. Look under All budgets before you try again: it may have finished.");
}

form.addEventListener("submit", (event) => {
  event.preventDefault();
  clearErrors(form);
  const { files, dataset } = form.elements.file;
  if ([...files].reduce((bytes, file) => bytes + file.size, 0) > dataset.largestBytes) {
    return showError(form, "file", `This export is larger than ${dataset.largestBytes / 1024 ** 2} MB.`);
  }
  const request = new XMLHttpRequest();
  request.upload.onprogress = ({ loaded, total }) => showProgress({ stage: "Uploading", done: loaded, total });
  request.onprogress = () => request.status === 200 && showProgress(lastLineOf(request));
  request.onloadend = () => finish(request);
  request.open("POST", form.action);
  request.setRequestHeader("HX-Request", "true");
  request.send(new FormData(form));
  showProgress({ stage: "Uploading" });
  setBusy(true);
});
