// Draws each plant from its shape and colours.

/** @typedef {{ shape: keyof typeof SHAPES, leaf: string, pot: string, wall: string }} Look */

/** @param {number} count @param {number} spread In degrees. @param {string} draw One leaf, as SVG. */
const fan = (count, spread, draw) =>
  Array.from({ length: count }, (_, index) => {
    const side = index / (count - 1) - 0.5;
    const size = 1 - Math.abs(side) * 0.5 - (index % 2) * 0.14;
    return `<g transform="rotate(${side * spread}) scale(${size})" opacity="${index % 2 ? 0.78 : 1}">${draw}</g>`;
  }).join("");

const leaflets = Array.from({ length: 11 }, (_, index) => {
  const y = -24 - index * 7.5;
  const length = 15 - index * 1.1;
  return [1, -1]
    .map(
      (side) =>
        `<path d="M0 ${y}q${side * length * 0.6} 2 ${side * length} -7q${-side * length * 0.7} -1 ${-side * length} 7z"/>`,
    )
    .join("");
}).join("");
/** @param {number} length */
const stem = (length) => `<rect x="-.9" y="${-length}" width="1.8" height="${length}"/>`;

const SHAPES = {
  fronds: fan(7, 140, stem(106) + leaflets),
  broad: fan(
    5,
    104,
    `${stem(50)}<path d="M0-34c-27-16-22-54 0-72 22 18 27 56 0 72z"/><path d="M0-38v-54" stroke="#fff5"/>`,
  ),
  blades: fan(
    7,
    62,
    '<path d="M-5 4C-13-36-9-80 0-110 9-80 13-36 5 4z"/><path d="M0 0v-88" stroke="#fff4" stroke-width="2"/>',
  ),
  coins: fan(7, 136, `${stem(76)}<circle cy="-86" r="16"/><circle cy="-83" r="1.8" fill="#fff8"/>`),
};

/** @param {Look} plant */
export const picture = ({ shape, leaf, pot, wall }) => `
  <svg viewBox="0 0 260 190" style="background:${wall}" aria-hidden="true">
    <ellipse cx="130" cy="174" rx="42" ry="5" fill="#0001"/>
    <g transform="translate(130 128)" fill="${leaf}">${SHAPES[shape]}</g>
    <path d="M101 130h58l-7 39q-1 5-6 5h-32q-5 0-6-5z" fill="${pot}"/>
    <path d="M102 136h56l-.7 4h-54.6z" fill="#0002"/>
    <rect x="97" y="124" width="66" height="12" rx="3" fill="${pot}"/>
  </svg>`;
