//! Images, sounds, models and fonts: assets that can be found and referred to, and that are never opened.

use crate::extract::builder::{Builder, FILE};
use crate::record::{Fields, Key, Kind, path};

const SORTS: [(&str, &str); 5] = [
    (
        "image",
        "png jpg jpeg gif bmp tga tif tiff psd psb webp exr hdr dds ktx ktx2 svg ico ase aseprite kra xcf cubemap",
    ),
    ("sound", "wav ogg mp3 flac aif aiff m4a opus it xm s3m mid bank bnk wem"),
    ("model", "fbx obj glb gltf blend dae 3ds max ma mb usd usdz abc ply stl vox"),
    ("font", "ttf otf ttc woff woff2 fnt"),
    ("video", "mp4 webm mov avi ogv mkv bik bk2"),
];

/// `image`, `sound`, `model`, `font` or `video`.
pub fn sort_of(file: &str) -> Option<&'static str> {
    let extension = path::extension(file);
    let is_listed = |extensions: &str| extensions.split(' ').any(|own| own.eq_ignore_ascii_case(extension));
    SORTS.iter().find(|(_, extensions)| is_listed(extensions)).map(|(sort, _)| *sort)
}

/// Makes the file's own record an asset of that sort.
pub fn describe(sort: &str, builder: &mut Builder) {
    let (stem, extension) = (path::stem(builder.path()).to_owned(), path::extension(builder.path()).to_uppercase());
    builder.answer(Key::name(&stem), FILE);
    let record = builder.file();
    record.kind = Kind::Asset;
    record.summary = format!("{extension} {sort}");
    record.fields = Fields::from_iter([("form", sort.into()), ("type", sort.into())]);
}
