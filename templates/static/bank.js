// A list with ticks: "All" follows its boxes, and an opening time is sent with the teacher's time zone.

export default function (form) {
  const boxes = [...form.querySelectorAll("input[name=id], input[name=source]")];
  const all = form.elements.all;
  form.addEventListener("change", ({ target }) => {
    if (target === all) for (const box of boxes) box.checked = all.checked;
    else if (all && boxes.includes(target) && !target.checked) all.checked = false;
  });
  form.addEventListener("formdata", ({ formData }) => {
    const time = formData.get("opens_at");
    if (time) formData.set("minutes_behind", new Date(time).getTimezoneOffset());
  });
}
