const filter = document.getElementById("call-filter");
filter.addEventListener("change", () => filter.submit());
