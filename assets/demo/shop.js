// The demo's make-believe plant shop.
import { picture } from "./pictures.js";
/** @import { Look } from "./pictures.js" */

/** @typedef {Look & { name: string, note: string, price: number }} Plant */

/** @param {string} id */
const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));
/** @type {Plant[]} */
const basket = [];

/** @param {string} words */
async function stock(words) {
  /** @type {Plant[]} */
  const plants = await (await fetch(`plants.json?search=${encodeURIComponent(words)}`)).json();
  const found = plants.filter((plant) => plant.name.toLowerCase().includes(words.toLowerCase()));
  byId("found").textContent = words ? `${found.length} plants match “${words}”` : "Everything in the greenhouse";
  byId("plants").replaceChildren(...found.map(offer));
}

/** @param {Plant} plant */
function offer(plant) {
  const item = document.createElement("li");
  item.innerHTML = `${picture(plant)}<h2>${plant.name}</h2><p>${plant.note}</p><b>€${plant.price}</b><button>Add</button>`;
  const button = /** @type {HTMLElement} */ (item.querySelector("button"));
  button.ariaLabel = `Add ${plant.name}`;
  button.onclick = () => {
    basket.push(plant);
    button.textContent = "Added";
    button.className = "quiet";
    byId("count").textContent = `${basket.length}`;
    byId("total").textContent = `€${basket.reduce((sum, one) => sum + one.price, 0)}`;
    byId("lines").insertAdjacentHTML(
      "beforeend",
      `<li>${picture(plant)}<span>${plant.name}</span><b>€${plant.price}</b></li>`,
    );
    byId("parcel").innerHTML = picture(plant);
  };
  return item;
}

function show() {
  const wanted = location.hash.slice(1) || "shelf";
  for (const section of document.querySelectorAll("section")) section.hidden = section.id !== wanted;
}

/** @param {string} id @param {string} next The section to show. @param {(form: FormData) => void} [work] */
function onSubmit(id, next, work) {
  byId(id).onsubmit = (event) => {
    event.preventDefault();
    work?.(new FormData(/** @type {HTMLFormElement} */ (event.target)));
    history.pushState(null, "", `#${next}`);
    show();
  };
}

onSubmit("search", "shelf", (form) => stock(`${form.get("words")}`.trim()));
onSubmit("delivery", "account");
onSubmit("sign-in", "thanks", (form) => {
  byId("farewell").textContent = `Thank you, ${form.get("user")}. Your plants will be with you in two days.`;
});
addEventListener("hashchange", show);
show();
stock("");
