// Moves through a chart's days with the arrow keys. A chart is one stop for the tab key.
document.addEventListener("keydown", (event) => {
  const step = { ArrowLeft: "previousElementSibling", ArrowRight: "nextElementSibling" }[event.key];
  const next = event.target.matches(".day") && event.target[step];
  if (!next || !next.matches(".day")) return;
  event.preventDefault();
  next.focus();
});
