// Prints how closely the page's art matches `tmxrasterizer`: node benches/page/tiled.js PROJECT MAP…

import { openStudio } from "../../tests/browser/studio.js";
import { likeness } from "../../tests/browser/tiled.js";

const [folder, ...maps] = process.argv.slice(2);
let close;
const studio = await openStudio({ after: (own) => (close = own) }, {}, { folder });
try {
  for (const map of maps) console.log(`${(100 * (await likeness(studio, map))).toFixed(2)}%  ${map}`);
} finally {
  await close();
}
