// A chart is one stop for the tab key. The arrow keys go through its days.
document.addEventListener("keydown", (event) => {
  const step = { ArrowLeft: "previousElementSibling", ArrowRight: "nextElementSibling" }[event.key];
  const next = event.target.matches(".day") && event.target[step];
  if (!next || !next.matches(".day")) return;
  event.preventDefault();
  next.focus();
});
