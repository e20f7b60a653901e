//! Images, sounds, models and fonts: assets that can be found and referred to, and that are never opened.

use crate::extract::builder::{Builder, FILE};
use crate::record::{Fields, Key, Kind, path};

/// Makes the file's own record an asset of that sort.
pub fn describe(sort: &str, builder: &mut Builder) {
    let (stem, extension) =
        (path::stem(builder.path()).to_owned(), path::extension(builder.path()).to_uppercase());
    builder.answer(Key::name(&stem), FILE);
    let record = builder.file();
    record.kind = Kind::Asset;
    record.summary = format!("{extension} {sort}");
    record.fields = Fields::from_iter([("form", sort.into()), ("type", sort.into())]);
}
