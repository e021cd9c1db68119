// Applies the call log's filter as soon as it is changed.
const filter = document.getElementById("call-filter");
filter.addEventListener("change", () => filter.submit());
