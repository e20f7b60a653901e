// Makes the files that the tests add to the sample project.

import zlib from "node:zlib";

/** A PNG image. `colourAt` gives the red, green, blue and alpha of a pixel. */
export function png(width, height, colourAt) {
  const number = (value) => Buffer.from(value.toString(16).padStart(8, "0"), "hex");
  const chunk = (name, data) => {
    const body = Buffer.concat([Buffer.from(name), data]);
    return Buffer.concat([number(data.length), body, number(zlib.crc32(body))]);
  };
  const row = (_, y) => [0, ...Array.from({ length: width }, (_, x) => colourAt(x, y)).flat()];
  return Buffer.concat([
    Buffer.from("89504e470d0a1a0a", "hex"),
    chunk("IHDR", Buffer.concat([number(width), number(height), Buffer.from([8, 6, 0, 0, 0])])),
    chunk("IDAT", zlib.deflateSync(Buffer.from(Array.from({ length: height }, row).flat()))),
    chunk("IEND", Buffer.alloc(0)),
  ]);
}

/** A Word document of plain paragraphs, as a ZIP file whose one part is stored. */
export function docx(paragraphs) {
  const body = paragraphs.map((text) => `<w:p><w:r><w:t>${text}</w:t></w:r></w:p>`).join("");
  const namespace = "http://schemas.openxmlformats.org/wordprocessingml/2006/main";
  const data = Buffer.from(`<w:document xmlns:w="${namespace}"><w:body>${body}</w:body></w:document>`);
  const name = Buffer.from("word/document.xml");
  const words = (...numbers) => Buffer.from(Uint32Array.from(numbers).buffer);
  const shared = Buffer.concat([
    Buffer.from([20, 0]),
    words(0, 0x210000, zlib.crc32(data), data.length, data.length, name.length),
  ]);
  const entry = Buffer.concat([words(0x04034b50), shared, name, data]);
  const listing = Buffer.concat([words(0x02014b50), Buffer.from([20, 0]), shared, Buffer.alloc(14), name]);
  return Buffer.concat([entry, listing, words(0x06054b50, 0, 0x10001, listing.length, entry.length), Buffer.alloc(2)]);
}

const [SCRIPT, PREFAB, IMAGE] = ["a", "b", "c"].map((digit) => digit.repeat(32));
const HEAD = "%YAML 1.1\n%TAG !u! tag:unity3d.com,2011:\n";
const meta = (guid, rest = "") => `fileFormatVersion: 2\nguid: ${guid}\n${rest}`;

function instance(id, name, [x, y], health) {
  const change = (target, path, value) =>
    `    - target: {fileID: ${target}, guid: ${PREFAB}, type: 3}\n      propertyPath: ${path}\n      value: ${value}\n      objectReference: {fileID: 0}\n`;
  const changes = [
    change(1, "m_Name", name),
    change(2, "m_LocalPosition.x", x),
    change(2, "m_LocalPosition.y", y),
    change(2, "m_RootOrder", id),
    health && change(3, "health", health),
  ];
  return `--- !u!1001 &${id}
PrefabInstance:
  m_Modification:
    m_TransformParent: {fileID: 0}
    m_Modifications:
${changes.filter(Boolean).join("")}  m_SourcePrefab: {fileID: 100100000, guid: ${PREFAB}, type: 3}
`;
}

/** A Unity scene with `count` instances of a prefab that has a red sprite. The second one overrides its health. */
export function unityScene(count = 2) {
  const instances = Array.from({ length: count }, (_, at) =>
    instance(100 + at, `Wolf${at}`, [(at % 100) * 2, Math.floor(at / 100) * 2], at === 1 && 77),
  );
  return {
    "Assets/Wolf.cs": "public class Wolf : MonoBehaviour { public int health; }",
    "Assets/Wolf.cs.meta": meta(SCRIPT),
    "Assets/Wolf.png": png(8, 8, () => [200, 0, 0, 255]),
    "Assets/Wolf.png.meta": meta(IMAGE, "TextureImporter:\n  spriteMode: 1\n  spritePixelsToUnits: 8\n"),
    "Assets/Wolf.prefab.meta": meta(PREFAB),
    "Assets/Den.unity": HEAD + instances.join(""),
    "Assets/Wolf.prefab": `${HEAD}--- !u!1 &1
GameObject:
  m_Component:
  - component: {fileID: 2}
  - component: {fileID: 3}
  m_Name: Wolf
--- !u!4 &2
Transform:
  m_GameObject: {fileID: 1}
  m_LocalPosition: {x: 0, y: 0, z: 0}
  m_Father: {fileID: 0}
--- !u!114 &3
MonoBehaviour:
  m_GameObject: {fileID: 1}
  m_Script: {fileID: 11500000, guid: ${SCRIPT}, type: 3}
  health: 10
--- !u!1 &4
GameObject:
  m_Component:
  - component: {fileID: 5}
  - component: {fileID: 6}
  m_Name: Tail
--- !u!4 &5
Transform:
  m_GameObject: {fileID: 4}
  m_LocalPosition: {x: 0, y: 1, z: 0}
  m_Father: {fileID: 2}
--- !u!212 &6
SpriteRenderer:
  m_GameObject: {fileID: 4}
  m_Sprite: {fileID: 21300000, guid: ${IMAGE}, type: 3}
`,
  };
}
