// Comforts of the pages of Explore, Label and Publish.

addEventListener("change", ({ target }) => {
  if (target.matches(".options select") && target.form.q?.value) target.form.requestSubmit();
});
