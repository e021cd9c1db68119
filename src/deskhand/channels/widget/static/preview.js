addEventListener("deskhand:ready", () => window.deskhand.toggle("open"));
