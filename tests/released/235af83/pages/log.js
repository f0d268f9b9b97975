// Every page notes what was done to it, so that a test need not take a flow's word for it.
function log(words) {
  localStorage.log = `${localStorage.log ?? ""}${words}\n`;
}

function say(words) {
  log(words);
  document.querySelector("[role=status]").textContent = words;
}
